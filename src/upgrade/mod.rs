//! Carries an upgrade out.

pub mod apply;
