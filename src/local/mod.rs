//! The running app and the user's checks. No other module opens a connection or runs a check.

mod address;
mod api;
mod check;
mod processes;
mod program;
mod request;

pub use self::{
    address::Address,
    api::{LocalApi, TOKEN_VARIABLE},
    check::{Outcome, run_check},
    processes::end_checks_on_signals,
    program::program,
};

#[derive(Debug, thiserror::Error)]
pub enum LocalError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Unavailable(String),
    #[error("The app did not answer within {0} seconds. It may still carry out the request.")]
    Timeout(u64),
}
