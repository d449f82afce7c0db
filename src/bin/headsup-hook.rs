fn main() {
    headsup::hook_main();
}
