//! The parameter table and parameter values for C++.

use super::ffi::{self, ParamType};
use super::panic_guard::catch_panic;
use crate::{Error, ParamSpec, Params, Value};

pub(super) fn get_param_specs() -> Result<Vec<ffi::ParamSpec>, String> {
    catch_panic(|| {
        let defaults = Params::default();
        let convert_spec = |spec: &ParamSpec| ffi::ParamSpec {
            default_param: to_param(spec.name, defaults.get(spec.name).expect("a table name")),
            description: spec.description.into(),
            constraints: match spec.range {
                Some((min, max)) => format!("from {min} to {max} {}", spec.unit).trim().into(),
                None if spec.fixed => "cannot change once the node is configured".into(),
                None => String::new(),
            },
        };
        Params::TABLE.iter().map(convert_spec).collect()
    })
}

pub(super) fn check_param_values(params: &[ffi::Param]) -> Result<(), String> {
    let result = catch_panic(|| apply_changes(Params::default(), params))?;
    result.map(drop).map_err(|error| error.to_string())
}

pub(super) fn check_unknown_name(name: &str) -> Result<String, String> {
    catch_panic(|| Params::check_unknown_name(name))?.map_err(|error| error.to_string())
}

pub(super) fn describe_param_file(names: &[String]) -> String {
    Params::describe_explore_lite_file(names.iter().map(String::as_str)).unwrap_or_default().into()
}

pub(super) fn apply_changes(mut params: Params, changes: &[ffi::Param]) -> Result<Params, Error> {
    for change in changes {
        params.set(&change.name, &to_value(change))?;
    }
    Ok(params)
}

fn to_value(param: &ffi::Param) -> Value {
    match param.value_type {
        ParamType::Bool => Value::Bool(param.bool_value),
        ParamType::Integer => Value::Integer(param.integer_value),
        ParamType::Double => Value::Double(param.double_value),
        ParamType::String => Value::String(param.string_value.clone()),
        ParamType::DoubleArray => Value::DoubleArray(param.array_value.clone()),
        _ => Value::Unsupported(param.string_value.clone()),
    }
}

fn to_param(name: &str, value: Value) -> ffi::Param {
    let new_param = |value_type| ffi::Param { name: name.into(), value_type, ..Default::default() };
    match value {
        Value::Bool(bool_value) => ffi::Param { bool_value, ..new_param(ParamType::Bool) },
        Value::Integer(integer_value) => {
            ffi::Param { integer_value, ..new_param(ParamType::Integer) }
        }
        Value::Double(double_value) => ffi::Param { double_value, ..new_param(ParamType::Double) },
        Value::String(string_value) => ffi::Param { string_value, ..new_param(ParamType::String) },
        Value::DoubleArray(array_value) => {
            ffi::Param { array_value, ..new_param(ParamType::DoubleArray) }
        }
        Value::Unsupported(_) => new_param(ParamType::Unsupported),
    }
}

impl Default for ParamType {
    fn default() -> Self {
        Self::Unsupported
    }
}
