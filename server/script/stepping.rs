//! Interrupts between instructions, for scripts that could otherwise run long without one.
//!
//! Luau interrupts only at calls and loops. Comparing, joining or parsing a string takes as long as the
//! string is, so 100,000 comparisons in a row of 10 MB strings ran for over a minute, past any limit.

use std::cell::Cell;

use mlua::{Lua, ffi};

/// With no more of those operations than this, the longest run of them is over in about a second.
const MOST_UNWATCHED: usize = 1000;
const INSTRUCTIONS_PER_INTERRUPT: u32 = 32;

/// Stepping makes Lua code a few times slower, so it is only for a source that needs it.
pub fn enable_if_needed(lua: &Lua, source: &str) -> mlua::Result<()> {
    let slow_operations: usize =
        ["<", ">", "..", "tonumber"].iter().map(|text| source.matches(text).count()).sum();
    if slow_operations > MOST_UNWATCHED { enable(lua) } else { Ok(()) }
}

#[expect(unsafe_code, reason = "mlua has no safe way to Luau's single-step hook")]
fn enable(lua: &Lua) -> mlua::Result<()> {
    unsafe extern "C-unwind" fn step(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
        thread_local!(static STEPS: Cell<u32> = const { Cell::new(0) });
        STEPS.set((STEPS.get() + 1) % INSTRUCTIONS_PER_INTERRUPT);
        // SAFETY: Luau passes a live state, and a hook may raise errors as an interrupt may. This calls
        // the interrupt as Luau itself does, where -1 says that no collection is under way.
        unsafe {
            if let (0, Some(interrupt)) = (STEPS.get(), (*ffi::lua_callbacks(state)).interrupt) {
                interrupt(state, -1);
            }
        }
    }
    // SAFETY: this sets two fields of a live state, and leaves its stack alone.
    unsafe {
        lua.exec_raw((), |state| {
            (*ffi::lua_callbacks(state)).debugstep = Some(step);
            ffi::lua_singlestep(state, 1);
        })
    }
}
