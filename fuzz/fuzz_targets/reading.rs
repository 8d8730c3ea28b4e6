//! What the targets for inline code and for statements share.

use bumpalo::Bump;
use cmdguard::RULES;
use guard_core::hole;
use guard_core::inline::{self, Act, Context};
use guard_core::rules::keywords::Habit;

/// Reads `code` in each language that is, or is not, one of statements.
pub fn read_in_each(statements: bool, code: &str, check: impl Fn(&Act<'_>)) {
    let context = Context {
        home: "/home/me",
        cwd: "/app",
        temporary: "/tmp",
        file: "/app/job",
        arguments: &["one", hole::ANY],
        stdin: hole::NETWORK,
    };
    for language in RULES.languages.iter() {
        if language.habits.contains(Habit::Statements) == statements {
            let arena = Bump::new();
            let acts = inline::read(&RULES, language, code, &context, &|_| hole::ANY, &arena);
            acts.iter().for_each(&check);
        }
    }
}
