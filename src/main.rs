fn main() -> std::process::ExitCode {
    tapsheet::cli::main()
}
