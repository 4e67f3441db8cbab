//! Parameter values as users give them, and their conversion to the table's types.

use super::{ParamSpec, Strategy};
use crate::api::Error;
use std::fmt;

/// A value from ROS, a YAML file or the command line.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// An integer; also accepted for a double.
    Integer(i64),
    /// A floating-point number.
    Double(f64),
    /// A string.
    String(String),
    /// A list of numbers.
    DoubleArray(Vec<f64>),
    /// A description of a type that no parameter has: "a list of strings".
    Unsupported(String),
}

/// Formats the value as YAML.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Double(value) => write!(f, "{value:?}"),
            Self::String(value) => write!(f, "{value:?}"),
            Self::DoubleArray(value) => write!(f, "{value:?}"),
            Self::Unsupported(description) => f.write_str(description),
        }
    }
}

/// A type that a parameter can have.
pub(super) trait ParamField: Sized {
    fn describe_type() -> String;
    fn from_value(value: &Value) -> Option<Self>;
    fn to_value(&self) -> Value;

    fn parse(spec: &ParamSpec, value: &Value) -> Result<Self, Error> {
        let in_range = |(min, max)| f64::from_value(value).is_some_and(|v| min <= v && v <= max);
        let parsed = Self::from_value(value).filter(|_| spec.range.map_or(true, in_range));
        parsed.ok_or_else(|| {
            let range = spec.range.map(|(min, max)| format!(" from {min} to {max} {}", spec.unit));
            let allowed = Self::describe_type() + range.unwrap_or_default().trim_end();
            Error::Parameter { name: spec.name, problem: format!("must be {allowed}, not {value}") }
        })
    }
}

macro_rules! field {
    ($type:ty, $expected:expr, |$field:ident| $to_value:expr, $($given:pat $(if $guard:expr)? => $parsed:expr),+) => {
        impl ParamField for $type {
            fn describe_type() -> String {
                $expected.into()
            }

            fn from_value(value: &Value) -> Option<Self> {
                match value {
                    $($given $(if $guard)? => $parsed,)+
                    _ => None,
                }
            }

            fn to_value(&self) -> Value {
                let $field = self;
                $to_value
            }
        }
    };
}

field!(bool, "true or false", |field| Value::Bool(*field), Value::Bool(given) => Some(*given));
field!(String, "text", |field| Value::String(field.clone()), Value::String(given) => Some(given.clone()));
field!(Vec<f64>, "a list of numbers", |field| Value::DoubleArray(field.clone()),
    Value::DoubleArray(given) => Some(given.clone()));
field!(f64, "a number", |field| Value::Double(*field),
    Value::Double(given) => Some(*given),
    Value::Integer(given) => Some(*given as f64));
field!(usize, "a whole number", |field| Value::Integer(*field as i64),
    Value::Integer(given) => usize::try_from(*given).ok(),
    Value::Double(given) if given.fract() == 0.0 => Some(*given as usize));
field!(Strategy,
    format!("one of {}", Strategy::ALL.iter().map(|s| s.as_str()).collect::<Vec<_>>().join(", ")),
    |field| Value::String(field.as_str().into()),
    Value::String(given) => Strategy::ALL.iter().copied().find(|s| s.as_str() == given));
