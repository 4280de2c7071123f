//! What game servers use: lockstep, samples, patches of a field, and answers for one client.

mod lockstep;
mod patches;
mod samples;
