fn main() {
    headsup::statusline_main();
}
