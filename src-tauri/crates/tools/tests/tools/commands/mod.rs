//! The command tools.
