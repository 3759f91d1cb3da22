//! Numbers in sentences.

/// `26078` as `26,078`.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// `1 tick`, `2,000 ticks`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_one_is_singular_and_thousands_are_grouped() {
        let counts = [0, 1, 999, 1_000_001].map(|number| super::counted(number, "tick"));
        assert_eq!(counts, ["0 ticks", "1 tick", "999 ticks", "1,000,001 ticks"]);
    }
}
