//! The syntax of a `ruleset!` call.

use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, LitStr, Token, Visibility, bracketed};

syn::custom_keyword!(dfas);

pub struct Input {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub paths: Vec<LitStr>,
    pub dfas: Option<LitStr>,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<Token![static]>()?;
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        let list;
        bracketed!(list in input);
        let paths =
            list.parse_terminated(<LitStr as Parse>::parse, Token![,])?.into_iter().collect();
        let mut prebuilt = None;
        if input.parse::<Option<Token![,]>>()?.is_some() {
            input.parse::<dfas>()?;
            input.parse::<Token![=]>()?;
            prebuilt = Some(input.parse()?);
        }
        input.parse::<Token![;]>()?;
        Ok(Self { attributes, visibility, name, paths, dfas: prebuilt })
    }
}
