//! Says what a rule matches, in one line, for listings.

use crate::rules::keywords::Keyword;
use crate::rules::source::RuleSpec;

pub(super) fn write_summary(spec: &RuleSpec, line: &mut String) {
    fn words<K: Keyword>(keywords: &[K]) -> Vec<String> {
        keywords.iter().map(|keyword| keyword.as_str().into()).collect()
    }
    let mut separator = "";
    for matcher in spec.matchers.iter() {
        let (effects, places) = (words(&matcher.effect), words(&matcher.place));
        let (losses, signals) = (words(&matcher.loss), words(&matcher.signal));
        let keys: [(&str, &[String]); 15] = [
            ("", &matcher.program),
            ("command ", &matcher.command),
            ("", &effects),
            ("signal ", &signals),
            ("statement ", &matcher.statement),
            ("with ", &matcher.options),
            ("with any of ", &matcher.any_option),
            ("flags ", &matcher.flags_all_of),
            ("any flag of ", &matcher.flags_any_of),
            ("argument ", &matcher.arg_any_of),
            ("operand ", &matcher.operand),
            ("typed as ", &matcher.written),
            ("path ", &matcher.path),
            ("place ", &places),
            ("losing ", &losses),
        ];
        for (key, values) in &keys {
            for (position, value) in values.iter().enumerate() {
                line.extend(if position == 0 {
                    [separator, key, value]
                } else {
                    [",", " ", value]
                });
                separator = " ";
            }
        }
        separator = "; ";
    }
    if let Some(pattern) = &spec.pattern {
        line.extend([separator, "pattern ", pattern]);
    }
}
