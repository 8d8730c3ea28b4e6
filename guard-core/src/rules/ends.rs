//! What a pattern asks of the first two and the last two bytes of a word.
//!
//! A path is tried on lists of a hundred patterns. One comparison passes over nearly all of them, without reading their text.

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "embed", derive(databake::Bake), databake(path = guard_core::rules::ends))]
pub struct Ends {
    pub wanted: u32,
    /// The bits of `wanted` that the pattern fixes.
    pub mask: u32,
}

impl Ends {
    /// For a pattern in which `*` is any text.
    pub fn of_wildcard(pattern: &str) -> Self {
        let mut pieces = pattern.as_bytes().split(|&byte| byte == b'*');
        let head = pieces.next().unwrap_or_default();
        let tail = pieces.next_back().unwrap_or(head);
        let fixed = |piece: &[u8]| &[u8::MAX; 2][..piece.len().min(2)];
        Self { wanted: pack(head, tail), mask: pack(fixed(head), fixed(tail)) }
    }

    /// Whether a word with these [ends](of_word) could fit.
    #[inline]
    pub fn admit(self, ends: u32) -> bool {
        ends & self.mask == self.wanted
    }
}

#[inline]
pub fn of_word(word: &str) -> u32 {
    pack(word.as_bytes(), word.as_bytes())
}

#[inline]
fn pack(head: &[u8], tail: &[u8]) -> u32 {
    let bytes = [head.first(), head.get(1), tail.iter().nth_back(1), tail.last()];
    u32::from_le_bytes(bytes.map(|byte| byte.copied().unwrap_or(0)))
}
