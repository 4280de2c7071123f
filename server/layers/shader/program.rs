//! A compiled shader, which all layers with the same code share.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::compiler;
use crate::base::{Error, Result};
use crate::compute::Workspace;
use crate::glsl::{Mistake, Place, Source, Translation};
use crate::layers::Origin;
use crate::render::{Pipeline, key_of};

/// What the driver keeps of a shader: this much at least, and more for each operation.
const LEAST_BYTES: u64 = 2 << 20;
const BYTES_PER_OPERATION: u64 = 256;
/// So many are kept that no layer holds, since a script's layers are checked more than once before they are made.
const RECENT: usize = 4;

pub struct Program {
    /// The same for the same source.
    pub key: u64,
    pub pipeline: Pipeline,
    /// See [`Translation`].
    pub size: u64,
    pub has_loops: bool,
    pub uses_time: bool,
    source: Source,
}

struct Cache {
    all: Vec<Weak<Program>>,
    recent: VecDeque<Arc<Program>>,
}

impl Program {
    /// Compiles it, unless that has been done.
    pub fn of(source: Source, workspace: &Workspace) -> Result<Arc<Self>> {
        static CACHE: Mutex<Cache> = Mutex::new(Cache { all: Vec::new(), recent: VecDeque::new() });
        let known = CACHE.lock().all.iter().filter_map(Weak::upgrade).find(|known| known.source == source);
        if let Some(known) = known {
            return Ok(known);
        }
        let translation =
            compiler::compile(&source, workspace)?.map_err(|mistake| refusal(mistake, &source))?;
        let (program, mut cache) = (Arc::new(Self::new(source, translation)), CACHE.lock());
        cache.all.retain(|known| known.strong_count() > 0);
        cache.all.push(Arc::downgrade(&program));
        cache.recent.truncate(RECENT - 1);
        cache.recent.push_front(program.clone());
        Ok(program)
    }

    pub fn new(source: Source, Translation { wgsl, size, has_loops, uses_time }: Translation) -> Self {
        let key = key_of(&wgsl);
        let pipeline = Pipeline::from_text("the shader", wgsl, "tarn_pixel").vertex("tarn_corner", &[]);
        Self { key, pipeline, size, has_loops, uses_time, source }
    }

    pub fn bytes(&self) -> u64 {
        LEAST_BYTES + BYTES_PER_OPERATION * self.size
    }
}

fn refusal(Mistake { message, place, flag }: Mistake, source: &Source) -> Error {
    let (mut error, code) = (Error { hint: flag, ..Error::invalid(message) }, Origin::new(&["code"]));
    match place {
        Place::Line(line) => {
            // The end of the code can be met after its last line.
            let line = line.min(source.code.lines().count() as u32);
            error.location.line = Some(line);
            code.point(error.within(format_args!("{code} at line {line}")))
        }
        Place::Constant(index) if index < source.constants.len() => {
            Origin::new(&["constants", &source.constants[index].0]).blame(error)
        }
        _ => code.blame(error),
    }
}
