//! Numbers of schedules, which outgrow any machine word.

use std::fmt;
use std::ops::{AddAssign, Mul, Sub};

use num_bigint::BigUint;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An exact count of any size. In JSON it is a string of digits; `{:#}` groups them in threes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count(Size);

/// `Big` holds only what `Small` cannot, so that the derived comparisons are right.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Size {
    Small(u64),
    Big(Box<BigUint>),
}

impl Count {
    /// The count, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        match self.0 {
            Size::Small(count) => Some(count),
            Size::Big(_) => None,
        }
    }

    /// Whether nothing was counted.
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }
}

impl Default for Count {
    #[inline]
    fn default() -> Self {
        0.into()
    }
}

impl From<u64> for Count {
    #[inline]
    fn from(count: u64) -> Self {
        Self(Size::Small(count))
    }
}

impl AddAssign<&Count> for Count {
    #[inline]
    fn add_assign(&mut self, other: &Count) {
        if let (Size::Small(mine), Size::Small(theirs)) = (&mut self.0, &other.0)
            && let Some(sum) = mine.checked_add(*theirs)
        {
            *mine = sum;
        } else {
            self.add_big(other);
        }
    }
}

impl Mul for &Count {
    type Output = Count;

    fn mul(self, other: Self) -> Count {
        let small =
            self.to_u64().zip(other.to_u64()).and_then(|(one, other)| one.checked_mul(other));
        small.map_or_else(|| Count::of_big(self.to_big() * other.to_big()), Count::from)
    }
}

impl Sub for &Count {
    type Output = Count;

    /// It stops at zero.
    fn sub(self, other: Self) -> Count {
        Count::of_big(self.to_big() - other.min(self).to_big())
    }
}

impl Count {
    fn of_big(count: BigUint) -> Self {
        Self(u64::try_from(&count).map_or_else(|_| Size::Big(Box::new(count)), Size::Small))
    }

    fn to_big(&self) -> BigUint {
        match &self.0 {
            Size::Small(count) => BigUint::from(*count),
            Size::Big(count) => (**count).clone(),
        }
    }

    #[inline(never)]
    fn add_big(&mut self, other: &Count) {
        match (&mut self.0, &other.0) {
            (Size::Small(mine), Size::Small(theirs)) => {
                self.0 = Size::Big(Box::new(BigUint::from(*mine) + *theirs));
            }
            (Size::Small(mine), Size::Big(theirs)) => {
                self.0 = Size::Big(Box::new(&**theirs + *mine));
            }
            (Size::Big(mine), Size::Small(theirs)) => **mine += *theirs,
            (Size::Big(mine), Size::Big(theirs)) => **mine += &**theirs,
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = match &self.0 {
            Size::Small(count) => count.to_string(),
            Size::Big(count) => count.to_string(),
        };
        if f.alternate() {
            (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
        }
        f.pad(&digits)
    }
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let count: BigUint =
            String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)?;
        Ok(Self::of_big(count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubling_stays_exact_past_a_machine_word() {
        let mut count = Count::from(1);
        (0..70).for_each(|_| count += &count.clone());
        assert_eq!(format!("{count:#}"), "1,180,591,620,717,411,303,424");
        let json = serde_json::to_string(&count).unwrap();
        assert_eq!(json, "\"1180591620717411303424\"");
        assert_eq!(serde_json::from_str::<Count>(&json).unwrap(), count);
        assert_eq!(format!("{:#} {:#}", Count::from(999), Count::from(1000)), "999 1,000");
    }
}
