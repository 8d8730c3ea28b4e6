//! Sorts bytes into the classes that the scanning loops stop at.

/// Ends an unquoted word.
pub const META: u8 = 1;
/// Starts a quote, an escape or an expansion.
pub const ACTIVE: u8 = 2;
/// May be part of a variable's name.
pub const NAME: u8 = 4;
/// Is a parameter's whole name, as in `$?`.
pub const SPECIAL: u8 = 8;
/// Opens an extended glob when `(` follows.
pub const EXTGLOB: u8 = 16;
/// Is the first byte of some keyword.
pub const KEYWORD: u8 = 32;
pub const DIGIT: u8 = 64;
/// May start a tilde, a brace or a glob in bare text.
pub const LIVE: u8 = 128;

static CLASSES: [u8; 256] = {
    let members: [(u8, &[u8]); 8] = [
        (META, b" \t\n|&;()<>"),
        (ACTIVE, b"\\'\"$`"),
        (NAME, b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"),
        (SPECIAL, b"@*#?-$!"),
        (EXTGLOB, b"?*+@!"),
        (KEYWORD, b"!{}[]cdefistuw"),
        (DIGIT, b"0123456789"),
        (LIVE, b"~{*?[("),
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
pub fn is(byte: u8, classes: u8) -> bool {
    CLASSES[usize::from(byte)] & classes != 0
}

pub fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !is(first, DIGIT))
        && text.bytes().all(|byte| is(byte, NAME))
}
