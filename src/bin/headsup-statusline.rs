// Rust's own start-up reads /proc to guard the stack, which Claude Code would wait for.
#![no_main]

#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    headsup::statusline_main();
    0
}
