mod desk;
mod editing;
mod finding;
mod ledger;
mod patching;
mod reading;
