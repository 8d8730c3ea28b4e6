//! Marks the parts of a value that are only known at run time.
//!
//! A value is a plain string in which a control character stands for each unknown
//! stretch. So `"$X/build"` keeps its known tail, and a value stays partly known
//! when it is joined, handed to `bash -c` or read as Python. A real control
//! character in a command is taken for a hole, which can only add doubt.

/// Any text at all.
pub const ANY: &str = "\u{1}";
/// One plain, non-empty file name, such as a process id or a date.
pub const NAME: &str = "\u{2}";
/// Text that came from the network.
pub const NETWORK: &str = "\u{3}";
/// Text that a decoder produced.
pub const DECODED: &str = "\u{4}";
/// Shell set-up that a local tool prints for `eval`.
pub const SETUP: &str = "\u{5}";
/// These enclose the number of a set of values, of which the text is any one.
pub(crate) const CHOICE_START: char = '\u{6}';
pub(crate) const CHOICE_END: char = '\u{7}';

pub fn is_hole(byte: u8) -> bool {
    byte.wrapping_sub(1) < 7
}

/// Whether the whole of `value` is known.
pub fn is_known(value: &str) -> bool {
    !crate::scan::may_have_below(value, CHOICE_END as u8 + 1) || !value.bytes().any(is_hole)
}

/// Whether `value` has a hole that may be any amount of text.
pub(crate) fn is_unbounded(value: &str) -> bool {
    let is_any_text =
        |byte| [ANY, NETWORK, DECODED, SETUP].iter().any(|hole| hole.as_bytes() == [byte]);
    value.bytes().any(is_any_text)
}

/// `value` for people to read, with `…` for each hole.
pub fn shown(value: &str) -> String {
    let mut shown = String::with_capacity(value.len());
    let mut in_choice = false;
    for next in value.chars() {
        match next {
            CHOICE_START => in_choice = true,
            '\u{1}'..=CHOICE_END => {
                in_choice = false;
                shown.push('…');
            }
            _ if in_choice && next.is_ascii_digit() => {}
            _ => shown.push(next),
        }
    }
    shown
}
