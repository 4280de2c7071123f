//! The server's log. It holds text from scripts and clients, which must not pass for lines or fields of its own.

use std::fmt::{self, Debug};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tracing::field::Field;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::fmt::format::{Writer, debug_fn};

/// Whether the last line was cut short, as by a full disk.
static IS_MID_LINE: AtomicBool = AtomicBool::new(false);

/// Standard error, on which every line starts afresh.
struct Lines;

pub fn start(level: tracing::Level, is_json: bool) {
    let logger = tracing_subscriber::fmt()
        .with_writer(|| Lines)
        .with_max_level(level)
        .with_target(false)
        .log_internal_errors(false);
    if is_json {
        logger.json().flatten_event(true).init()
    } else {
        logger.with_ansi(io::stderr().is_terminal()).fmt_fields(debug_fn(write_field).delimited(" ")).init()
    }
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(thread = std::thread::current().name(), "{panic}")
    }));
}

fn write_field(writer: &mut Writer, field: &Field, value: &dyn Debug) -> fmt::Result {
    if field.name() != "message" {
        write!(writer, "{field}=")?;
    }
    let mut follows_a_name = false;
    for letter in format!("{value:?}").chars() {
        match letter {
            '=' if follows_a_name => writer.write_str("\\=")?,
            _ if letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}') => {
                write!(writer, "{}", letter.escape_default())?
            }
            _ => writer.write_char(letter)?,
        }
        follows_a_name = letter.is_alphanumeric() || letter == '_';
    }
    Ok(())
}

impl Write for Lines {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stderr().write(bytes)
    }

    /// The logger calls this with a whole line.
    fn write_all(&mut self, line: &[u8]) -> io::Result<()> {
        let mut output = io::stderr().lock();
        let line = [if IS_MID_LINE.load(Relaxed) { &b"\n"[..] } else { &[] }, line].concat();
        let mut rest = &line[..];
        while !rest.is_empty() {
            let (written, later) = rest.split_at(output.write(rest)?);
            IS_MID_LINE.store(*written.last().ok_or(io::ErrorKind::WriteZero)? != b'\n', Relaxed);
            rest = later;
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
