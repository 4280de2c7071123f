//! What a server cannot be asked: to run on the vectors of another processor.

use fearless_simd::Level;

use super::sweep::{Band, Pass};
use super::tape::Tapes;
use crate::base::Grid;
use crate::base::hash::{hash2, unit};
use crate::compute::field::RowsRef;
use crate::compute::kernels::formula::{Given, Window};
use crate::expression::{Beyond, Graph, Program, Scope, parse};

#[test]
fn every_width_of_vector_gives_the_same_bits() {
    let formula = "0.2 * laplace(u) - u * sin(9 * u) + laplace(exp(u) % 0.3) + atan2(u, x - 99) ^ 2 \
        + (if u < 0.5 then noise(x / 3, y) else random()) + min(u ^ u, log(u) / tanh(at(u, 5, -2)))";
    let (size, mut graph) = ([333, 7], Graph::default());
    let scope = Scope::of_layer(&mut graph, "own", size, 1.0, ["u"]);
    let root = parse(formula, &scope, &mut graph).unwrap().root;
    let program = Program::new(&graph, root, Beyond::Wrap).guarded();
    let (tapes, u) = (Tapes::of(&program.plan), Grid::from_fn(size, |x, y| 0.1 + unit(hash2(x, y))));
    let (inputs, steps) =
        ([RowsRef::of(&u)], [Given { uniforms: program.uniforms(&[], 0.0), ..Given::default() }]);
    let result = |level| {
        let mut values = vec![0.0; Grid::cells(size)];
        let band = Band { rows: 0..7, outputs: vec![&mut values], arena: &mut Vec::new() };
        assert_eq!(Pass::new(&tapes, Window::whole(size), &inputs, &steps).sweep(level, band), 0);
        values
    };
    let best = result(Level::new());
    assert!(best.iter().all(|value| *value != 0.0) && best == result(Level::baseline()));
    #[cfg(target_arch = "x86_64")]
    assert!(Level::new().as_avx2().is_none_or(|avx2| best == result(Level::Avx2(avx2))));
}
