//! A `graphql_parser` schema as SDL. Its own printer garbles emoji and control characters.

use graphql_parser::schema::{
    Definition, Directive, Document, EnumValue, Field, InputValue, Text, TypeDefinition,
    TypeExtension, Value,
};

/// Prints `document` with every string intact.
pub(crate) fn print_document<'a, T: Text<'a>>(document: &Document<'a, T>) -> String {
    join(&document.definitions, "\n", definition)
}

fn definition<'a, T: Text<'a>>(it: &Definition<'a, T>) -> String {
    match it {
        Definition::SchemaDefinition(it) => {
            let roots = [
                ("query", &it.query),
                ("mutation", &it.mutation),
                ("subscription", &it.subscription),
            ];
            let roots = roots.into_iter().filter_map(|(kind, name)| Some((kind, name.as_ref()?)));
            let roots = join(roots, " ", |(kind, name)| format!("{kind}: {}", name.as_ref()));
            format!("schema {{ {roots} }}")
        }
        Definition::TypeDefinition(it) => type_definition(it),
        Definition::TypeExtension(it) => format!("extend {}", type_extension(it)),
        Definition::DirectiveDefinition(it) => format!(
            "directive @{}{} {}on {}",
            it.name.as_ref(),
            wrap("(", join(&it.arguments, ", ", input), ")"),
            if it.repeatable { "repeatable " } else { "" },
            join(&it.locations, " | ", |it| it.as_str().to_owned()),
        ),
    }
}

/// A definition and an extension have the same parts, in types that share no trait.
macro_rules! print_type {
    ($kind:ident, $it:expr) => {
        match $it {
            $kind::Scalar(it) => head("scalar", &it.name, &[], &it.directives),
            $kind::Object(it) => {
                head("type", &it.name, &it.implements_interfaces, &it.directives)
                    + &block(&it.fields, field)
            }
            $kind::Interface(it) => {
                head("interface", &it.name, &it.implements_interfaces, &it.directives)
                    + &block(&it.fields, field)
            }
            $kind::Union(it) => {
                head("union", &it.name, &[], &it.directives)
                    + &wrap(" = ", join(&it.types, " | ", |it| it.as_ref().to_owned()), "")
            }
            $kind::Enum(it) => {
                head("enum", &it.name, &[], &it.directives) + &block(&it.values, enum_value)
            }
            $kind::InputObject(it) => {
                head("input", &it.name, &[], &it.directives) + &block(&it.fields, input)
            }
        }
    };
}

fn type_definition<'a, T: Text<'a>>(it: &TypeDefinition<'a, T>) -> String {
    let description = match it {
        TypeDefinition::Scalar(it) => &it.description,
        TypeDefinition::Object(it) => &it.description,
        TypeDefinition::Interface(it) => &it.description,
        TypeDefinition::Union(it) => &it.description,
        TypeDefinition::Enum(it) => &it.description,
        TypeDefinition::InputObject(it) => &it.description,
    };
    prose(description) + &print_type!(TypeDefinition, it)
}

fn type_extension<'a, T: Text<'a>>(it: &TypeExtension<'a, T>) -> String {
    print_type!(TypeExtension, it)
}

fn head<'a, T: Text<'a>>(
    keyword: &str,
    name: &T::Value,
    interfaces: &[T::Value],
    applied: &[Directive<'a, T>],
) -> String {
    let interfaces = wrap(" implements ", join(interfaces, " & ", |it| it.as_ref().to_owned()), "");
    format!("{keyword} {}{interfaces}{}", name.as_ref(), directives(applied))
}

fn field<'a, T: Text<'a>>(it: &Field<'a, T>) -> String {
    let arguments = wrap("(", join(&it.arguments, ", ", input), ")");
    let (name, ty) = (it.name.as_ref(), &it.field_type);
    format!("{}{name}{arguments}: {ty}{}", prose(&it.description), directives(&it.directives))
}

fn input<'a, T: Text<'a>>(it: &InputValue<'a, T>) -> String {
    let default = wrap(" = ", join(&it.default_value, "", value), "");
    let (name, ty) = (it.name.as_ref(), &it.value_type);
    format!("{}{name}: {ty}{default}{}", prose(&it.description), directives(&it.directives))
}

fn enum_value<'a, T: Text<'a>>(it: &EnumValue<'a, T>) -> String {
    prose(&it.description) + it.name.as_ref() + &directives(&it.directives)
}

fn directives<'a, T: Text<'a>>(all: &[Directive<'a, T>]) -> String {
    join(all, "", |it| {
        let arguments = join(&it.arguments, ", ", |(name, it)| pair(name.as_ref(), it));
        format!(" @{}{}", it.name.as_ref(), wrap("(", arguments, ")"))
    })
}

fn value<'a, T: Text<'a>>(it: &Value<'a, T>) -> String {
    match it {
        Value::String(text) => string(text),
        Value::Float(number) => format!("{number:?}"),
        Value::List(items) => format!("[{}]", join(items, ", ", value)),
        Value::Object(map) => {
            format!("{{{}}}", join(map, ", ", |(key, it)| pair(key.as_ref(), it)))
        }
        other => other.to_string(),
    }
}

fn pair<'a, T: Text<'a>>(name: &str, it: &Value<'a, T>) -> String {
    format!("{name}: {}", value(it))
}

fn prose(description: &Option<String>) -> String {
    join(description, "", |it| string(it) + " ")
}

/// Every JSON string is a GraphQL string.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn block<T>(items: &[T], print: impl Fn(&T) -> String) -> String {
    wrap(" {\n", join(items, "\n", print), "\n}")
}

fn wrap(open: &str, inner: String, close: &str) -> String {
    if inner.is_empty() { inner } else { format!("{open}{inner}{close}") }
}

fn join<T>(
    items: impl IntoIterator<Item = T>,
    between: &str,
    print: impl Fn(T) -> String,
) -> String {
    Vec::from_iter(items.into_iter().map(print)).join(between)
}
