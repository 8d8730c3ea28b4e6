//! Decodes backslash escapes by the rules of `$'…'`.

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};

/// Decodes the escapes in `text`. NULs are kept, and bytes that are not UTF-8 become U+FFFD.
pub fn unescape<'a>(text: &'a str, arena: &'a Bump) -> &'a str {
    let mut rest = text.as_bytes();
    if !rest.contains(&b'\\') {
        return text;
    }
    let mut decoded = Vec::with_capacity_in(rest.len(), arena);
    while let Some(found) = memchr::memchr(b'\\', rest) {
        decoded.extend_from_slice_copy(&rest[..found]);
        rest = &rest[found + 1..];
        match escape(rest) {
            Some((Decoded::Byte(byte), after)) => {
                decoded.push(byte);
                rest = after;
            }
            Some((Decoded::Character(character), after)) => {
                decoded.extend_from_slice_copy(character.encode_utf8(&mut [0; 4]).as_bytes());
                rest = after;
            }
            None => decoded.push(b'\\'),
        }
    }
    decoded.extend_from_slice_copy(rest);
    String::from_utf8_lossy_in(&decoded, arena).into_bump_str()
}

enum Decoded {
    Byte(u8),
    Character(char),
}

/// Decodes the escape that `text` holds after a backslash, and gives the text after it.
fn escape(text: &[u8]) -> Option<(Decoded, &[u8])> {
    let (&letter, rest) = text.split_first()?;
    let (byte, rest) = match (letter, rest) {
        (b'a', _) => (0x07, rest),
        (b'b', _) => (0x08, rest),
        (b'e' | b'E', _) => (0x1b, rest),
        (b'f', _) => (0x0c, rest),
        (b'n', _) => (b'\n', rest),
        (b'r', _) => (b'\r', rest),
        (b't', _) => (b'\t', rest),
        (b'v', _) => (0x0b, rest),
        (b'\\' | b'\'' | b'"' | b'?', _) => (letter, rest),
        (b'c', [b'?', rest @ ..]) => (0x7f, rest),
        (b'c', [control @ b'\\', b'\\', rest @ ..] | [control, rest @ ..]) => {
            (control & 0x1f, rest)
        }
        (b'0'..=b'7', _) => low_byte(number(text, 8, 3)?),
        (b'x', [b'{', digits @ ..]) => {
            let (byte, rest) = low_byte(number(digits, 16, usize::MAX).unwrap_or((0, digits)));
            (byte, rest.strip_prefix(b"}").unwrap_or(rest))
        }
        (b'x', _) => low_byte(number(rest, 16, 2)?),
        (b'u' | b'U', _) => {
            let (code, rest) = number(rest, 16, if letter == b'u' { 4 } else { 8 })?;
            return Some((
                Decoded::Character(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)),
                rest,
            ));
        }
        _ => return None,
    };
    Some((Decoded::Byte(byte), rest))
}

fn low_byte((value, rest): (u32, &[u8])) -> (u8, &[u8]) {
    (value as u8, rest)
}

/// Reads from one to `limit` digits.
fn number(text: &[u8], radix: u32, limit: usize) -> Option<(u32, &[u8])> {
    let digits = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = digits
        .fold((0u32, 0), |(value, count), digit| (value.wrapping_mul(radix) | digit, count + 1));
    (count > 0).then(|| (value, &text[count..]))
}
