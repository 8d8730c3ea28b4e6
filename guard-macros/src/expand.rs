//! Prints a compiled ruleset as Rust. It prints data only; what the data means is in `guard-core`.

use std::path::{Path, PathBuf};

use guard_core::rules::embed::{self, Dfas};
use guard_core::rules::{Compiled, Diagnostic};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use crate::input::Input;

pub fn ruleset(input: &Input) -> syn::Result<TokenStream> {
    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let mut files = Vec::new();
    for path in &input.paths {
        let read = embed::read_files(&root, Path::new(&path.value()));
        files.extend(read.map_err(|error| syn::Error::new(path.span(), error))?);
    }
    let value =
        embed::with_compiled(&files, |compiled| value(input, &compiled)).map_err(|mistakes| {
            let lines: Vec<_> = mistakes.iter().map(ToString::to_string).collect();
            syn::Error::new(input.name.span(), lines.join("\n"))
        })?;
    let watched = files.iter().map(|file| file.path.to_string_lossy());
    let declaration = declaration(input, &value);
    Ok(quote! {
        // Including a file is what makes Cargo rebuild when it changes.
        #(const _: &[u8] = include_bytes!(#watched);)*
        #declaration
    })
}

/// Declares the static all the same, so that one mistake gives one error.
pub fn fallback(input: &Input, error: syn::Error) -> TokenStream {
    declaration(input, &error.into_compile_error())
}

fn declaration(input: &Input, value: &TokenStream) -> TokenStream {
    let Input { attributes, visibility, name, .. } = input;
    quote!(#(#attributes)* #visibility static #name: guard_core::Ruleset = { #value };)
}

fn value(input: &Input, compiled: &Compiled<'_>) -> Result<TokenStream, Vec<Diagnostic>> {
    let bytes = match &input.dfas {
        Some(path) => quote!(include_bytes!(#path)),
        None => {
            // A macro cannot see the target's byte order, so it offers both.
            let dfas = Dfas::build(compiled)?;
            let [big, little] =
                [true, false].map(|big_endian| Literal::byte_string(&dfas.to_bytes(big_endian)));
            quote!(if cfg!(target_endian = "big") { #big } else { #little })
        }
    };
    let count = compiled.regexes().len();
    let (names, tables): (Vec<_>, Vec<_>) = compiled
        .ruleset
        .baked_fields()
        .into_iter()
        .map(|(name, table)| (format_ident!("{name}"), table))
        .unzip();
    Ok(quote! {
        extern crate alloc;
        use guard_core::rules::pattern::{LazyDfa, Regexes};

        static LOADED: [LazyDfa; #count] = [const { LazyDfa::new() }; #count];
        guard_core::Ruleset {
            #(#names: #tables,)*
            regexes: Regexes::Embedded { bytes: #bytes, loaded: &LOADED },
        }
    })
}
