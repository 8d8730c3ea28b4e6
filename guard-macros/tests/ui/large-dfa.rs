guard_macros::ruleset! { static TOML = ["rules/large-dfa.toml"]; }
guard_macros::ruleset! { static JSON = ["rules/large-dfa.json"]; }

fn main() {}
