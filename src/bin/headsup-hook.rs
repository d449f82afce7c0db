// Rust's own start-up reads /proc to guard the stack, which costs more than the hook's work.
#![no_main]

use std::ffi::{c_char, c_int};

#[unsafe(no_mangle)]
extern "C" fn main(count: c_int, arguments: *const *const c_char) -> c_int {
    // SAFETY: these are the arguments of C's `main`.
    unsafe { headsup::hook_main(count, arguments) };
    0
}
