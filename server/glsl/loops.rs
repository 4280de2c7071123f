//! Makes every loop pay for each turn from one counter, and stop once that is empty.
//!
//! A turn costs the operations of the loop's body. So a pixel takes at most the shader's size, and what the
//! counter started with.

use naga::valid::ModuleInfo;
use naga::{
    Arena, BinaryOperator, Block, Expression, GlobalVariable, Handle, Literal, MathFunction, Module, Span,
    Statement,
};

use super::cost::{Costs, numbers_in};

/// A turn's own jump and counting.
const TURN: u64 = 8;

struct Walk<'a> {
    costs: Costs<'a>,
    expressions: &'a mut Arena<Expression>,
    /// Those of the functions before this one, which are all that it can call.
    sizes: &'a [u64],
    counter: Handle<GlobalVariable>,
    has_loops: bool,
}

/// Gives the module's size with every call inlined, and whether it has loops.
pub fn bound(module: &mut Module, info: &ModuleInfo, counter: Handle<GlobalVariable>) -> (u64, bool) {
    let (mut sizes, mut has_loops, types) = (Vec::new(), false, &module.types);
    let zeroing = |kind| numbers_in(types, &types[kind].inner).saturating_sub(16);
    for (handle, function) in module.functions.iter_mut() {
        let locals: u64 = function.local_variables.iter().map(|(_, local)| zeroing(local.ty)).sum();
        let (costs, expressions) = (Costs { types, info: &info[handle] }, &mut function.expressions);
        let mut walk = Walk { costs, expressions, sizes: &sizes, counter, has_loops };
        let size = walk.block(&mut function.body).saturating_add(locals);
        has_loops = walk.has_loops;
        sizes.push(size);
    }
    let globals = module.global_variables.iter().filter(|(_, global)| global.binding.is_none());
    let globals: u64 = globals.map(|(_, global)| zeroing(global.ty)).sum();
    (sizes.into_iter().max().unwrap_or(0).saturating_add(globals), has_loops)
}

impl Walk<'_> {
    /// Both sides of a branch count, since neighbouring pixels run together.
    fn block(&mut self, block: &mut Block) -> u64 {
        block.iter_mut().map(|statement| self.statement(statement)).fold(0, u64::saturating_add)
    }

    fn statement(&mut self, statement: &mut Statement) -> u64 {
        match statement {
            Statement::Emit(range) => {
                range.clone().map(|handle| self.costs.of_expression(self.expressions, handle)).sum()
            }
            Statement::Block(block) => self.block(block),
            Statement::If { accept, reject, .. } => {
                self.block(accept).saturating_add(self.block(reject)).saturating_add(2)
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().map(|case| self.block(&mut case.body)).fold(2, u64::saturating_add)
            }
            Statement::Loop { body, continuing, .. } => {
                let cost = self.block(body).saturating_add(self.block(continuing)).saturating_add(TURN);
                body.splice(0..0, self.payment(cost));
                self.has_loops = true;
                cost
            }
            Statement::Call { function, .. } => self.sizes[function.index()].saturating_add(1),
            Statement::Store { value, .. } => self.costs.of_copy(*value) + 1,
            _ => 1,
        }
    }

    /// `counter = max(counter - cost, -1); if counter < 0 { break; }`
    fn payment(&mut self, cost: u64) -> Block {
        let mut add = |expression| self.expressions.append(expression, Span::UNDEFINED);
        let [cost, empty, zero] =
            [cost.min(1 << 30) as i32, -1, 0].map(|number| add(Expression::Literal(Literal::I32(number))));
        let pointer = add(Expression::GlobalVariable(self.counter));
        let before = add(Expression::Load { pointer });
        let less = add(Expression::Binary { op: BinaryOperator::Subtract, left: before, right: cost });
        let value = add(Expression::Math {
            fun: MathFunction::Max,
            arg: less,
            arg1: Some(empty),
            arg2: None,
            arg3: None,
        });
        let condition = add(Expression::Binary { op: BinaryOperator::Less, left: value, right: zero });
        Block::from_vec(vec![
            Statement::Emit(naga::Range::new_from_bounds(before, condition)),
            Statement::Store { pointer, value },
            Statement::If {
                condition,
                accept: Block::from_vec(vec![Statement::Break]),
                reject: Block::new(),
            },
        ])
    }
}
