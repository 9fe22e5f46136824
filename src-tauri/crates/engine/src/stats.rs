//! A chat's figures.
