//! The `crewlab` command.

fn main() -> std::process::ExitCode {
    crewlab_cli::main(&crewlab::Crewlab::default())
}
