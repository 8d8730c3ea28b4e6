guard_macros::ruleset! { static TOML = ["rules/unknown-key.toml"]; }
guard_macros::ruleset! { static JSON = ["rules/unknown-key.json"]; }

fn main() {}
