guard_macros::ruleset! { static TOML = ["rules/bad-regex.toml"]; }
guard_macros::ruleset! { static JSON = ["rules/bad-regex.json"]; }

fn main() {}
