use crate::{Policy, Request, Verdict, World};

pub fn check(_: &Policy<'_>, _: &Request<'_>, _: &dyn World) -> Verdict {
    unimplemented!()
}

pub fn explain(_: &Policy<'_>, _: &Request<'_>, _: &dyn World) -> (String, Verdict) {
    unimplemented!()
}
