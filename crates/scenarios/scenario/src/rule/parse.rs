//! The syntax of `when`.

use crewlab_source::{Diagnostic, NESTING_MAX, suggest};
use serde_json::Value;

use super::{Call, Comparator, Condition, Filter, Function};
use crate::duration::{self, parse_duration};
use crate::field::Field;

/// Longer signs come first, so that `<=` is not read as `<`.
const COMPARATORS: [(&str, Comparator); 7] = [
    ("==", Comparator::Equal),
    ("!=", Comparator::Unequal),
    ("<=", Comparator::AtMost),
    (">=", Comparator::AtLeast),
    ("=", Comparator::Equal),
    ("<", Comparator::Less),
    (">", Comparator::Greater),
];

pub(crate) fn parse(text: &str) -> Result<Condition, Diagnostic> {
    let mut parser = Parser { text, rest: text.trim_start() };
    let condition = parser.any(0)?;
    match parser.rest {
        "" => Ok(condition),
        _ => Err(parser.expected("`and`, `or` or the end")),
    }
}

/// `rest` never starts with a blank.
struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn any(&mut self, depth: usize) -> Result<Condition, Diagnostic> {
        let mut parts = vec![self.all(depth)?];
        while self.keyword("or") {
            parts.push(self.all(depth)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Condition::Any(parts) })
    }

    fn all(&mut self, depth: usize) -> Result<Condition, Diagnostic> {
        let mut parts = vec![self.term(depth)?];
        while self.keyword("and") {
            parts.push(self.term(depth)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Condition::All(parts) })
    }

    fn term(&mut self, depth: usize) -> Result<Condition, Diagnostic> {
        if depth > NESTING_MAX {
            let message = format!("the condition nests more than {NESTING_MAX} levels deep");
            return Err(Diagnostic::error("input_limit", message).with_hint("flatten it"));
        }
        if self.keyword("not") {
            return Ok(Condition::Not(Box::new(self.term(depth + 1)?)));
        }
        if self.sign("(") {
            let inner = self.any(depth + 1)?;
            return if self.sign(")") { Ok(inner) } else { Err(self.expected("`)`")) };
        }
        let call = self.call()?;
        let comparison = match call.last().is_none().then(|| self.comparator()).flatten() {
            Some(comparator) => Some((comparator, self.number()?)),
            None => None,
        };
        Ok(Condition::Test(call, comparison))
    }

    fn call(&mut self) -> Result<Call, Diagnostic> {
        let name = self.name("a call such as count(…)")?;
        let function = match name {
            "count" => Function::Count,
            // The test that follows `last` is still to be read.
            "exists" | "last" => Function::Exists,
            "acknowledged" => Function::Acknowledged { ack_kind: "ack".into(), within_ns: None },
            _ => {
                return Err(unknown("function", name, ["count", "exists", "acknowledged", "last"]));
            }
        };
        if !self.sign("(") {
            return Err(self.expected("`(`"));
        }
        let mut call = Call { function, filters: Vec::new(), flags: Vec::new() };
        let mut more = !self.rest.starts_with(')');
        while more {
            self.argument(&mut call)?;
            more = self.sign(",");
        }
        if !self.sign(")") {
            return Err(self.expected("`,` or `)`"));
        }
        if name == "last" {
            call.function = Function::Last(Box::new(self.test_of_last(&call)?));
        }
        Ok(call)
    }

    /// `.payload.state = 'paid'`
    fn test_of_last(&mut self, call: &Call) -> Result<Filter, Diagnostic> {
        let like = |problem: Diagnostic| {
            problem.with_hint("write it like last(kind='update').payload.state = 'paid'")
        };
        if !call.flags.is_empty() {
            return Err(Diagnostic::error("invalid_condition", "`last` takes no flag").with_hint(
                "let its filters match the corrections too, so that one can come last",
            ));
        }
        if !self.sign(".") {
            return Err(like(self.expected("`.` and a field")));
        }
        let field = field(self.name("a field").map_err(like)?)?;
        let comparator = self.comparator().ok_or_else(|| like(self.expected("a comparison")))?;
        Ok(Filter { field, comparator, literal: self.literal()? })
    }

    fn argument(&mut self, call: &mut Call) -> Result<(), Diagnostic> {
        let name = self.name("a field or a flag")?;
        let Some(comparator) = self.comparator() else {
            call.flags.push(match name {
                "corrected" => true,
                "not_corrected" => false,
                _ if Field::named(name).is_some() => return Err(self.expected("a comparison")),
                // The nearest spelling could be the opposite flag.
                _ => {
                    return Err(
                        unknown("flag", name, []).with_hint("use `corrected` or `not_corrected`")
                    );
                }
            });
            return Ok(());
        };
        let literal = self.literal()?;
        let is_set = comparator == Comparator::Equal;
        match (&mut call.function, name) {
            (Function::Acknowledged { ack_kind, .. }, "ack_kind") => {
                let kind = literal.as_str().filter(|_| is_set);
                *ack_kind = kind.ok_or_else(|| misused(name, "ack_kind='reply'"))?.to_owned();
            }
            (Function::Acknowledged { within_ns, .. }, "within_ns") => {
                let limit = duration::from_value(&literal).filter(|_| is_set);
                *within_ns = Some(limit.ok_or_else(|| misused(name, "within_ns=60s"))?);
            }
            _ => call.filters.push(Filter { field: field(name)?, comparator, literal }),
        }
        Ok(())
    }

    fn literal(&mut self) -> Result<Value, Diagnostic> {
        if let Some(quote) = self.rest.chars().next().filter(|c| ['\'', '"'].contains(c)) {
            let length =
                self.rest[1..].find(quote).ok_or_else(|| self.expected("closed quotes"))?;
            return Ok(self.take(length + 2)[1..=length].into());
        }
        let words = [("true", Value::Bool(true)), ("false", false.into()), ("null", Value::Null)];
        match words.into_iter().find(|(word, _)| self.keyword(word)) {
            Some((_, value)) => Ok(value),
            None => self.number().map_err(|_| {
                self.expected("a number, a duration, quoted text, true, false or null")
            }),
        }
    }

    fn number(&mut self) -> Result<Value, Diagnostic> {
        let sign = usize::from(self.rest.starts_with('-'));
        let token = &self.rest[..sign + word_length(&self.rest[sign..])];
        let digits = token.trim_end_matches(char::is_alphabetic);
        let value = if !digits[sign..].bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            None
        } else {
            let decimal = || token.parse().ok().and_then(serde_json::Number::from_f64);
            parse_duration(token).map(Value::from).or_else(|| decimal().map(Value::Number))
        };
        let value = value.ok_or_else(|| self.expected("a number or a duration"))?;
        self.take(token.len());
        Ok(value)
    }

    fn comparator(&mut self) -> Option<Comparator> {
        COMPARATORS.into_iter().find(|(sign, _)| self.sign(sign)).map(|(_, comparator)| comparator)
    }

    fn name(&mut self, wanted: &str) -> Result<&'a str, Diagnostic> {
        if !self.rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(self.expected(wanted));
        }
        Ok(self.take(word_length(self.rest)))
    }

    fn keyword(&mut self, word: &str) -> bool {
        let found = self.rest[..word_length(self.rest)].eq_ignore_ascii_case(word);
        self.take(if found { word.len() } else { 0 });
        found
    }

    fn sign(&mut self, sign: &str) -> bool {
        let found = self.rest.starts_with(sign);
        self.take(if found { sign.len() } else { 0 });
        found
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    fn expected(&self, wanted: &str) -> Diagnostic {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        let found = match self.rest {
            "" => "where the condition ends".to_owned(),
            rest => format!("at character {column}, `{}`", &rest[..rest.floor_char_boundary(20)]),
        };
        Diagnostic::error("invalid_condition", format!("expected {wanted} {found}"))
            .with_hint("a condition looks like count(kind='alarm', payload.level>=3) >= 2")
    }
}

fn field(name: &str) -> Result<Field, Diagnostic> {
    let names = Field::NAMED.map(|(name, _)| name).into_iter().chain(["payload.NAME"]);
    Field::named(name).ok_or_else(|| unknown("field", name, names))
}

fn word_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').unwrap_or(text.len())
}

fn unknown<'a>(noun: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    Diagnostic::error("invalid_condition", format!("unknown {noun} `{word}`"))
        .with_hint(suggest(word, known))
}

fn misused(name: &str, example: &str) -> Diagnostic {
    Diagnostic::error("invalid_condition", format!("`{name}` is a setting, not a filter"))
        .with_hint(format!("write it like {example}"))
}
