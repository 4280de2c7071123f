//! Works around Mesa's GL driver, which can run `all[i] = all[i - 1]` with the `i` of its loop's next turn.
//!
//! So each computed index that is stored at first passes a choice that the driver cannot see through.

use naga::{Arena, BinaryOperator, Block, Expression, GlobalVariable, Handle, Module, Span, Statement};

use super::cost::is_constant;

struct Walk<'a> {
    expressions: &'a mut Arena<Expression>,
    never: Handle<GlobalVariable>,
}

/// `never` is a boolean that is false, as only the uniforms tell.
pub fn guard(module: &mut Module, never: Handle<GlobalVariable>) {
    for (_, function) in module.functions.iter_mut() {
        Walk { expressions: &mut function.expressions, never }.block(&mut function.body);
    }
}

impl Walk<'_> {
    fn block(&mut self, block: &mut Block) {
        for statement in block.iter_mut() {
            match statement {
                Statement::Block(inner) => self.block(inner),
                Statement::If { accept: one, reject: other, .. }
                | Statement::Loop { body: one, continuing: other, .. } => {
                    self.block(one);
                    self.block(other);
                }
                Statement::Switch { cases, .. } => {
                    cases.iter_mut().for_each(|case| self.block(&mut case.body))
                }
                &mut Statement::Store { pointer, value } if self.is_computed(pointer) => {
                    let never = self.add(Expression::GlobalVariable(self.never));
                    let condition = self.add(Expression::Load { pointer: never });
                    let pointer = self.guarded(pointer, condition);
                    *statement = Statement::Block(Block::from_vec(vec![
                        Statement::Emit(naga::Range::new_from_bounds(condition, pointer)),
                        Statement::Store { pointer, value },
                    ]));
                }
                _ => {}
            }
        }
    }

    fn is_computed(&self, pointer: Handle<Expression>) -> bool {
        match self.expressions[pointer] {
            Expression::Access { base, index } => {
                !is_constant(self.expressions, index) || self.is_computed(base)
            }
            Expression::AccessIndex { base, .. } => self.is_computed(base),
            _ => false,
        }
    }

    /// The same pointer, with `select(index, index + index, condition)` for each index.
    fn guarded(&mut self, pointer: Handle<Expression>, condition: Handle<Expression>) -> Handle<Expression> {
        match self.expressions[pointer] {
            Expression::Access { base, index } if is_constant(self.expressions, index) => {
                let base = self.guarded(base, condition);
                self.add(Expression::Access { base, index })
            }
            Expression::Access { base, index } => {
                let base = self.guarded(base, condition);
                let accept =
                    self.add(Expression::Binary { op: BinaryOperator::Add, left: index, right: index });
                let index = self.add(Expression::Select { condition, accept, reject: index });
                self.add(Expression::Access { base, index })
            }
            Expression::AccessIndex { base, index } => {
                let base = self.guarded(base, condition);
                self.add(Expression::AccessIndex { base, index })
            }
            _ => pointer,
        }
    }

    fn add(&mut self, expression: Expression) -> Handle<Expression> {
        self.expressions.append(expression, Span::UNDEFINED)
    }
}
