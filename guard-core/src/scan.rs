//! Rules out bytes in a word or a path, eight at a time.
//!
//! Such texts are too short to repay the set-up of `memchr`, and nearly all of them hold nothing of interest.
//! So these tests are sure only of a no; after a yes, the caller looks byte by byte.

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// Whether `text` may have a byte that is less than `bound`, which is at most 128.
#[inline]
pub fn may_have_below(text: &str, bound: u8) -> bool {
    any_window(text, |window| has_below(window, bound))
}

/// Whether `text` may have a `/` right after a `.` or another `/`.
#[inline]
pub fn may_have_idle_slash(text: &str) -> bool {
    let slashes = ONES * u64::from(b'/');
    // A dot differs from a slash in its lowest bit only.
    any_window(text, |window| has_below((window ^ slashes) | ((window << 8 | ONES) ^ slashes), 1))
}

#[inline]
fn has_below(window: u64, bound: u8) -> bool {
    window.wrapping_sub(ONES * u64::from(bound)) & !window & ONES << 7 != 0
}

/// Tries `test` on windows that overlap, so that any two neighbours stand side by side in one of them.
#[inline]
fn any_window(text: &str, test: impl Fn(u64) -> bool) -> bool {
    let mut rest = text.as_bytes();
    let Some(last) = rest.last_chunk() else { return test(only_window(rest)) };
    while let Some(window) = rest.first_chunk() {
        if test(u64::from_le_bytes(*window)) {
            return true;
        }
        rest = &rest[7..];
    }
    test(u64::from_le_bytes(*last))
}

/// Fewer than eight bytes as a window. Some are repeated, and the room that is left gets spaces.
#[inline]
fn only_window(bytes: &[u8]) -> u64 {
    let pad = |[a, b, c]: [u8; 3]| u64::from_le_bytes([a, b, c, b' ', b' ', b' ', b' ', b' ']);
    match (bytes.first_chunk(), bytes.last_chunk(), bytes) {
        (Some(first), Some(last), _) => {
            u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << 32
        }
        (.., []) => pad([b' '; 3]),
        _ => pad([bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1]]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plain text of each length up to three windows, with `piece` at each place.
    fn with_piece(piece: &str) -> impl Iterator<Item = String> {
        (0..24).flat_map(move |length| {
            (0..=length).map(move |at| "a".repeat(at) + piece + &"z".repeat(length - at))
        })
    }

    #[test]
    fn nothing_is_missed_at_any_place() {
        for piece in ["\0", "\u{1}", "é\u{7}"] {
            assert!(with_piece(piece).all(|text| may_have_below(&text, 8)), "{piece:?}");
        }
        for piece in ["./", "//", "é./"] {
            assert!(with_piece(piece).all(|text| may_have_idle_slash(&text)), "{piece:?}");
        }
    }

    #[test]
    fn ordinary_text_is_ruled_out() {
        for text in ["", "ls", "é\u{8}\t\n", "/home/dev/.config/app.toml"] {
            assert!(!may_have_below(text, 8) && !may_have_idle_slash(text), "{text:?}");
        }
    }
}
