fn main() -> std::process::ExitCode {
    headsup::cli_main()
}
