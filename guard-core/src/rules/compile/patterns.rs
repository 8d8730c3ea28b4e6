//! Lowers each written pattern to the cheapest test that means the same.

use super::{Lowered, Lowering, Mistake};
use crate::rules::ends::Ends;
use crate::rules::js_regex::{self, Reading};
use crate::rules::model::{OptionTest, Pattern, Patterns, Shape};
use crate::rules::pattern::LazyRegex;
use crate::rules::tables::Run;

impl<'a> Lowering<'a> {
    /// Whole-word patterns: `a|b*`, or `re:` and a regex.
    pub(super) fn patterns<S: AsRef<str> + ?Sized + 'a>(
        &mut self,
        written: impl IntoIterator<Item = &'a S>,
    ) -> Lowered<Patterns> {
        let start = self.ruleset.patterns.len();
        for written in written.into_iter().map(AsRef::as_ref) {
            match written.strip_prefix("re:") {
                Some(source) => {
                    // Read alone first, or a stray `)` would pair with the wrapper's `(`.
                    let whole = js_regex::read(source)
                        .and_then(|_| js_regex::read(&format!("^(?s:{source})$")));
                    self.regex(source, whole)?;
                }
                None => written.split('|').for_each(|choice| self.wildcard(choice)),
            }
        }
        Ok(self.ruleset.rows_since(start))
    }

    /// JavaScript regexes, which may match anywhere in a word.
    pub(super) fn searches(
        &mut self,
        written: impl IntoIterator<Item = &'a String>,
    ) -> Lowered<Patterns> {
        let start = self.ruleset.patterns.len();
        for written in written {
            self.regex(written, js_regex::read_literal(written))?;
        }
        Ok(self.ruleset.rows_since(start))
    }

    /// Options as `name` or `name=pattern`.
    pub(super) fn option_tests(&mut self, written: &'a [String]) -> Lowered<Run<OptionTest>> {
        let mut tests = Vec::new();
        for written in written {
            let value = self.patterns(written.split_once('=').map(|(_, value)| value))?;
            tests.push(OptionTest { name: self.ruleset.add_text(option_name(written)), value });
        }
        Ok(self.ruleset.add(tests))
    }

    fn regex(&mut self, written: &'a str, reading: Result<Reading, String>) -> Lowered<()> {
        match reading.map_err(|cause| Mistake::bad_regex(written, &cause))? {
            Reading::Wildcards(choices) => choices.iter().for_each(|choice| self.wildcard(choice)),
            Reading::Regex { source, needles } => {
                let known =
                    self.regexes.iter().rev().take(64).position(|regex| regex.source == source);
                if known.is_none() {
                    self.regexes.push(LazyRegex::new(source, needles));
                    self.regex_sites.push((self.site, written));
                }
                let shape = Shape::Regex((self.regexes.len() - 1 - known.unwrap_or(0)) as u32);
                self.ruleset.add([Pattern { shape, ends: Ends::of_wildcard("*") }]);
            }
        }
        Ok(())
    }

    fn wildcard(&mut self, written: &str) {
        let fixed = |text: &&str| text.bytes().all(|byte| byte != b'*');
        let shape = if fixed(&written) {
            Shape::Exact(self.ruleset.add_text(written))
        } else if let Some(prefix) = written.strip_suffix('*').filter(fixed) {
            Shape::Prefix(self.ruleset.add_text(prefix))
        } else if let Some(suffix) = written.strip_prefix('*').filter(fixed) {
            Shape::Suffix(self.ruleset.add_text(suffix))
        } else if let Some(infix) =
            written.strip_prefix('*').and_then(|rest| rest.strip_suffix('*')).filter(fixed)
        {
            Shape::Infix(self.ruleset.add_text(infix))
        } else {
            Shape::Wildcard(self.ruleset.add_text(written))
        };
        self.ruleset.add([Pattern { shape, ends: Ends::of_wildcard(written) }]);
    }
}

pub(super) fn option_name(test: &str) -> &str {
    test.split_once('=').map_or(test, |(name, _)| name)
}
