//! The running app, the user's checks and the commands of an upgrade. No other module opens a connection or runs those.

mod address;
mod api;
mod check;
mod checkout;
mod job;
mod processes;
mod program;
mod request;

pub use self::{
    address::Address,
    api::{LocalApi, TOKEN_VARIABLE},
    check::{Outcome, run_check},
    checkout::Checkout,
    job::run_job,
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
