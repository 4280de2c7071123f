//! A Pratt parser with Luau's precedence, which builds straight into the graph.

use std::f64::consts::PI;

use super::functions::{self, Function};
use super::graph::Node;
use super::lexer::{self, Kind, Token};
use super::{Binary, Graph, Id, Scope, Source};
use crate::base::{Error, Result, limits, names};

/// How tightly `-` and `not` hold their operand.
const PREFIX_POWER: u8 = 8;

pub struct Parsed {
    pub root: Id,
    /// The other layers' fields and the pictures that it reads. Whether they exist is not known yet.
    pub mentions: Vec<Mention>,
}

pub struct Mention {
    pub source: Source,
    pub column: u32,
}

/// Adds a formula to a graph. A mistake is refused with its column.
pub fn parse(formula: &str, scope: &Scope, graph: &mut Graph) -> Result<Parsed> {
    let longest = limits().formula_length;
    if formula.chars().nth(longest as usize).is_some() {
        let error = Error::invalid(format!("the formula is longer than the limit of {longest} characters"));
        return Err(error.hint("--max-formula-length").at_column(longest + 1));
    }
    let mut parser =
        Parser { tokens: lexer::tokens(formula)?, next: 0, depth: 0, scope, graph, mentions: Vec::new() };
    let root = parser.number()?;
    match parser.peek() {
        Token { kind: Kind::End, .. } => Ok(Parsed { root, mentions: parser.mentions }),
        extra if extra.is(")") => Err(extra.mistake("this `)` closes nothing")),
        extra => Err(extra.instead_of("an operator, such as `*`")),
    }
}

#[derive(Clone, Copy)]
enum Value {
    Number(Id),
    Condition(Id),
    /// `condition and number`, which an `or` has yet to complete.
    NumberIf(Id, Id),
}

/// A value, and the token at which it starts.
#[derive(Clone, Copy)]
struct Term<'a>(Value, Token<'a>);

impl Term<'_> {
    fn number(self) -> Result<Id> {
        match self.0 {
            Value::Number(id) => Ok(id),
            _ => Err(self.1.mistake("this is a condition, not a number; write `if … then 1 else 0`")),
        }
    }

    fn condition(self) -> Result<Id> {
        match self.0 {
            Value::Condition(id) => Ok(id),
            _ => Err(self.1.mistake("a condition must be a comparison, such as `u > 0`, not a number")),
        }
    }
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: u32,
    scope: &'a Scope,
    graph: &'a mut Graph,
    mentions: Vec<Mention>,
}

impl<'a> Parser<'a> {
    fn number(&mut self) -> Result<Id> {
        self.expression(0)?.number()
    }

    /// Reads on for as long as operators hold tighter than `least`.
    fn expression(&mut self, least: u8) -> Result<Term<'a>> {
        let (start, deepest) = (self.peek(), limits().formula_depth);
        if self.depth > deepest {
            let error = start.mistake(format!("the formula is nested deeper than the limit of {deepest}"));
            return Err(error.hint("--max-formula-depth"));
        }
        self.depth += 1;
        let mut value = self.operand()?;
        self.check_size(value, start)?;
        while let Some((_, right)) = binding_power(self.peek()).filter(|(left, _)| *left > least) {
            let (operator, right) = (self.take(), self.expression(right)?);
            value = self.combine(operator, Term(value, start), right)?;
            self.check_size(value, operator)?;
        }
        self.depth -= 1;
        Ok(Term(value, start))
    }

    fn operand(&mut self) -> Result<Value> {
        let token = self.take();
        Ok(match (token.kind, token.text) {
            (Kind::Number(value), _) => Value::Number(self.graph.number(value)),
            (Kind::Name, _) => Value::Number(self.named(token)?),
            (Kind::Symbol, "true" | "false") => Value::Condition(self.graph.number(token.is("true").into())),
            (Kind::Symbol, "if") => self.choice()?,
            (Kind::Symbol, "-") => {
                let operand = self.expression(PREFIX_POWER)?.number()?;
                Value::Number(self.graph.scale(operand, -1.0))
            }
            (Kind::Symbol, "not") => {
                let operand = self.expression(PREFIX_POWER)?.condition()?;
                Value::Condition(self.graph.not(operand))
            }
            (Kind::Symbol, "(") => {
                let inner = self.expression(0)?;
                self.expect(")").map(|()| inner.0)?
            }
            _ => return Err(token.instead_of("a number, a name or `(`")),
        })
    }

    fn combine(&mut self, operator: Token, left: Term, right: Term) -> Result<Value> {
        let graph = &mut *self.graph;
        Ok(match (operator.text, left.0, right.0) {
            ("or", Value::NumberIf(holds, a), Value::Number(b)) => Value::Number(graph.select(holds, a, b)),
            ("or", Value::NumberIf(first, a), Value::NumberIf(second, b)) => {
                Value::NumberIf(graph.binary(Binary::Max, first, second), graph.select(first, a, b))
            }
            ("or", ..) => Value::Condition(graph.binary(Binary::Max, left.condition()?, right.condition()?)),
            ("and", _, Value::Number(number)) => Value::NumberIf(left.condition()?, number),
            ("and", ..) => Value::Condition(graph.multiply(left.condition()?, right.condition()?)),
            ("==" | "~=", Value::Condition(a), Value::Condition(b)) => {
                Value::Condition(functions::compare(graph, operator.text, a, b))
            }
            ("==" | "~=" | "<" | "<=" | ">" | ">=", ..) => {
                Value::Condition(functions::compare(graph, operator.text, left.number()?, right.number()?))
            }
            _ => Value::Number(functions::arithmetic(graph, operator.text, left.number()?, right.number()?)),
        })
    }

    /// What follows an `if`.
    fn choice(&mut self) -> Result<Value> {
        let mut branches = Vec::new();
        loop {
            let condition = self.expression(0)?.condition()?;
            self.expect("then")?;
            branches.push((condition, self.expression(0)?));
            if !self.accept("elseif") {
                break;
            }
        }
        self.expect("else")?;
        let last = self.expression(0)?;
        let is_condition = matches!(branches[0].1.0, Value::Condition(_));
        let id = |term: Term| if is_condition { term.condition() } else { term.number() };
        let mut chosen = id(last)?;
        for (condition, branch) in branches.into_iter().rev() {
            chosen = self.graph.select(condition, id(branch)?, chosen);
        }
        Ok(if is_condition { Value::Condition(chosen) } else { Value::Number(chosen) })
    }

    /// A name, a name with a dot in it, or a call of either.
    fn named(&mut self, first: Token<'a>) -> Result<Id> {
        let second = match self.accept(".").then(|| self.take()) {
            Some(token) if token.kind != Kind::Name => return Err(token.instead_of("a name")),
            second => second.map(|token| token.text),
        };
        let name = second.map_or(first.text.into(), |second| format!("{}.{second}", first.text));
        let functions = || functions::in_scope(self.scope);
        if self.accept("(") {
            return match functions().find(|function| function.is_called(&name)) {
                Some(function) => self.call(function, first),
                None if self.scope.find(&name).is_some() => {
                    Err(first.mistake(format!("`{name}` is not a function; to multiply, write `*`")))
                }
                None => {
                    let known = functions().map(|function| function.name);
                    let choices = names::choices(second.unwrap_or(first.text), known);
                    Err(first.mistake(format!("there is no function {}{choices}", names::quoted(&name))))
                }
            };
        }
        match (self.scope.find(&name), second) {
            (Some(id), _) => Ok(id),
            _ if name == "math.pi" => Ok(self.graph.number(PI)),
            _ if functions().any(|function| function.is_called(&name)) => {
                Err(first.mistake(format!("`{name}` is a function; call it as in `{name}(…)`")))
            }
            (None, Some(field)) if first.text != "math" => self.field(first.text, field, first),
            _ => Err(self.unknown(&name, first)),
        }
    }

    /// What follows a function's `(`.
    fn call(&mut self, function: &Function, name: Token) -> Result<Id> {
        let Some(build) = function.build else {
            let text = self.take();
            let id = match (text.kind, function.name, text.text.split_once('.')) {
                (Kind::Quoted, "picture", _) => self.mention(Source::Picture(text.text.into()), text),
                (Kind::Quoted, _, Some((layer, field))) => self.field(layer, field, text)?,
                _ => return Err(text.instead_of(&format!("a name in quotes, as in `{}`", function.usage()))),
            };
            return self.expect(")").map(|()| id);
        };
        let (mut arguments, mut columns) = (Vec::new(), Vec::new());
        while if arguments.is_empty() { !self.peek().is(")") } else { self.accept(",") } {
            columns.push(self.peek().column);
            arguments.push(self.number()?);
        }
        self.expect(")")?;
        function.check_count(arguments.len()).map_err(|error| error.at_column(name.column))?;
        build(&mut functions::Call { graph: self.graph, scope: self.scope, columns }, &arguments)
    }

    fn field(&mut self, layer: &str, field: &str, at: Token) -> Result<Id> {
        let is_field = |id: &Id| matches!(self.graph.node(*id), Node::Input(_));
        match self.scope.layer.as_deref() {
            Some(own) if own == layer => {
                self.scope.find(field).filter(is_field).ok_or_else(|| self.unknown(field, at))
            }
            Some(_) => Ok(self.mention(Source::Linked { layer: layer.into(), field: field.into() }, at)),
            None => Err(self.unknown(layer, at)),
        }
    }

    fn mention(&mut self, source: Source, at: Token) -> Id {
        if self.mentions.iter().all(|known| known.source != source) {
            self.mentions.push(Mention { source: source.clone(), column: at.column });
        }
        self.graph.input(source)
    }

    fn unknown(&self, name: &str, at: Token) -> Error {
        let known = self.scope.names.iter().map(|(name, _)| name);
        names::unknown("name", name, known).in_body().at_column(at.column)
    }

    fn check_size(&self, value: Value, at: Token) -> Result<()> {
        let (Value::Number(id) | Value::Condition(id) | Value::NumberIf(_, id)) = value;
        let (reach, furthest) = (self.graph.facts(id).reach, limits().formula_reach);
        if reach > furthest {
            let message = format!("this has a reach of {reach} cells, and the limit is {furthest}");
            return Err(at.mistake(message).hint("--max-formula-reach"));
        }
        let most = limits().formula_operations;
        if self.graph.cost > most {
            let message = format!("by here the formulas take more than the limit of {most} operations");
            return Err(at.mistake(message).hint("--max-formula-operations"));
        }
        Ok(())
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.next.min(self.tokens.len() - 1)]
    }

    fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += 1;
        token
    }

    fn accept(&mut self, symbol: &str) -> bool {
        let is_there = self.peek().is(symbol);
        self.next += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.accept(symbol) { Ok(()) } else { Err(self.peek().instead_of(&format!("`{symbol}`"))) }
    }
}

/// How tightly an operator holds its left and its right operand.
fn binding_power(token: Token) -> Option<(u8, u8)> {
    match token.text {
        _ if token.kind != Kind::Symbol => None,
        "or" => Some((1, 1)),
        "and" => Some((2, 2)),
        "==" | "~=" | "<" | "<=" | ">" | ">=" => Some((3, 3)),
        "+" | "-" => Some((6, 6)),
        "*" | "/" | "//" | "%" => Some((7, 7)),
        "^" => Some((10, 9)),
        _ => None,
    }
}
