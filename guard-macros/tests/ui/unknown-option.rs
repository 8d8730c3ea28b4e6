guard_macros::ruleset! { static TOML = ["rules/unknown-option.toml"]; }
guard_macros::ruleset! { static JSON = ["rules/unknown-option.json"]; }

fn main() {}
