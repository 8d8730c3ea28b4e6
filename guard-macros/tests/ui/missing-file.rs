guard_macros::ruleset! { static RULES = ["rules/missing.toml"]; }

fn main() {}
