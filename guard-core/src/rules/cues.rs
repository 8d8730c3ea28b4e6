//! What a matcher waits for, as one word of bits.
//!
//! A program may have hundreds of matchers. One `and` passes over nearly all of
//! them, so the pages that hold their tests are never read.

use super::keywords::{EffectKind, Set};
use super::tables::hash;

/// A matcher can only hold for something that shares a bit with it.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "embed", derive(databake::Bake), databake(path = guard_core::rules::cues))]
pub struct Cues(pub u64);

/// The bits below these are the kinds of effect.
const FIRST_SUBJECT_BIT: u32 = 16;
const FIRST_VERB_BIT: u32 = FIRST_SUBJECT_BIT + 3;

impl Cues {
    /// Every invocation has it, whatever its operands.
    pub const INVOCATION: Self = Self(1 << FIRST_SUBJECT_BIT);
    pub const STATEMENT: Self = Self(2 << FIRST_SUBJECT_BIT);
    pub const SIGNAL: Self = Self(4 << FIRST_SUBJECT_BIT);

    pub fn effects(kinds: Set<EffectKind>) -> Self {
        Self(kinds.0.into())
    }

    /// An invocation whose first operand is `word`. Many words share a bit.
    pub fn verb(word: &str) -> Self {
        // The operand may be a long path or text, and verbs differ early.
        let start = &word.as_bytes()[..word.len().min(8)];
        Self(1 << (FIRST_VERB_BIT + hash(start) % (u64::BITS - FIRST_VERB_BIT)))
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
