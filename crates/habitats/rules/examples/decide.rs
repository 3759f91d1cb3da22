//! Tries a program in each situation that matters to it, with no world around it.

use crewlab_rules::{Action, Program, Relative, Senses};

const WALL_FOLLOWER: &str = "
    when not blocked left do move left
    when not blocked forward do move forward
    otherwise turn right
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let program: Program = WALL_FOLLOWER.parse()?;
    let along_a_wall = Senses::default().with_blocked(Relative::Left, true);
    let in_a_corner = along_a_wall.with_blocked(Relative::Forward, true);
    assert_eq!(program.decide(along_a_wall), Action::Move { direction: Relative::Forward });
    assert_eq!(program.decide(in_a_corner), Action::Turn { direction: Relative::Right });
    println!("It costs {} units of work to load:\n{program}", program.canonical_len());
    Ok(())
}
