guard_macros::ruleset! { static TOML = ["rules/duplicate-id.toml"]; }
guard_macros::ruleset! { static JSON = ["rules/duplicate-id.json"]; }

fn main() {}
