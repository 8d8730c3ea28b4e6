//! Sorts bytes into the classes that the scanning loops stop at.

pub type Classes = u16;

/// Ends an unquoted word.
pub const META: Classes = 1;
/// Starts a quote, an escape or an expansion.
pub const ACTIVE: Classes = 2;
/// May be part of a variable's name.
pub const NAME: Classes = 4;
/// Is a parameter's whole name, as in `$?`.
pub const SPECIAL: Classes = 8;
/// Opens an extended glob when `(` follows.
pub const EXTGLOB: Classes = 16;
/// Is the first byte of some keyword.
pub const KEYWORD: Classes = 32;
pub const DIGIT: Classes = 64;
/// May start a tilde, a brace or a glob in bare text, or is a hole that may be several words.
pub const LIVE: Classes = 128;
/// Makes an assignment of the word that it stands in.
pub const ASSIGNS: Classes = 256;
/// Interrupts the text between double quotes.
pub const INTERRUPTS: Classes = 512;

static CLASSES: [Classes; 256] = {
    let members: [(Classes, &[u8]); 10] = [
        (META, b" \t\n|&;()<>"),
        (ACTIVE, b"\\'\"$`"),
        (NAME, b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"),
        (SPECIAL, b"@*#?-$!"),
        (EXTGLOB, b"?*+@!"),
        (KEYWORD, b"!{}[]cdefistuw"),
        (DIGIT, b"0123456789"),
        (LIVE, b"~{*?[(\x01\x03\x04\x06"),
        (ASSIGNS, b"="),
        (INTERRUPTS, b"\\\"$`"),
    ];
    let mut table = [0; 256];
    let mut row = 0;
    while row < members.len() {
        let (class, mut bytes) = members[row];
        while let [byte, rest @ ..] = bytes {
            table[*byte as usize] |= class;
            bytes = rest;
        }
        row += 1;
    }
    table
};

/// Whether `byte` is in any of `classes`.
#[inline]
pub fn is(byte: u8, classes: Classes) -> bool {
    CLASSES[usize::from(byte)] & classes != 0
}

/// How many bytes at the start of `bytes` are in none of `classes`.
#[inline]
pub fn run_outside(bytes: &[u8], classes: Classes) -> usize {
    bytes.iter().position(|&byte| is(byte, classes)).unwrap_or(bytes.len())
}

pub fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !is(first, DIGIT))
        && text.bytes().all(|byte| is(byte, NAME))
}
