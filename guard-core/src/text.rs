//! Makes command text safe to show, so that it cannot repaint a terminal or reorder a line.

/// Whether a character would act on the display, or hide in it, instead of standing for itself.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(character, '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// `text` with every invisible character but the line feed spelled as an escape.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character != '\n' && is_invisible(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The start of `text` as one printable line of about `length` characters at most.
pub fn excerpt(text: &str, length: usize) -> String {
    let end = text.char_indices().nth(length).map_or(text.len(), |(at, _)| at);
    let start = printable(&text[..end]).replace('\n', r"\n");
    if end < text.len() { start + "…" } else { start }
}

pub(crate) fn concat<'a>(pieces: &[&str], arena: &'a bumpalo::Bump) -> &'a str {
    let mut whole = bumpalo::collections::String::with_capacity_in(
        pieces.iter().map(|piece| piece.len()).sum(),
        arena,
    );
    pieces.iter().for_each(|piece| whole.push_str(piece));
    whole.into_bump_str()
}
