//! The words by which rules are sorted. A team may have words of its own, which are passed on as they are.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};

macro_rules! labels {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
        #[serde(from = "String")]
        pub enum $name {
            $($variant,)*
            Other(String),
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),*];

            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $word,)*
                    Self::Other(word) => word,
                }
            }
        }

        impl From<String> for $name {
            fn from(word: String) -> Self {
                match word.as_str() {
                    $($word => Self::$variant,)*
                    _ => Self::Other(word),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"type": "string", "examples": Self::WORDS})
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }
    };
}

labels! {
    /// How many apps a change touches, and how badly. The highest sorts first.
    Severity {
        High = "high",
        Medium = "medium",
        Low = "low",
    }
}

labels! {
    /// What a change is about.
    Category {
        Api = "api",
        Application = "application",
        Authentication = "authentication",
        Authorization = "authorization",
        Blade = "blade",
        Cache = "cache",
        Collections = "collections",
        Components = "components",
        Concurrency = "concurrency",
        Configuration = "configuration",
        Console = "console",
        Container = "container",
        Contracts = "contracts",
        Database = "database",
        Dates = "dates",
        Dependencies = "dependencies",
        Eloquent = "eloquent",
        Errors = "errors",
        Events = "events",
        Filesystem = "filesystem",
        Forms = "forms",
        Helpers = "helpers",
        Http = "http",
        HttpClient = "http-client",
        Images = "images",
        JavaScript = "javascript",
        Localization = "localization",
        Logging = "logging",
        Mail = "mail",
        Markdown = "markdown",
        Middleware = "middleware",
        Migrations = "migrations",
        Namespaces = "namespaces",
        Notifications = "notifications",
        Packages = "packages",
        Pagination = "pagination",
        Pattern = "pattern",
        Php = "php",
        Process = "process",
        Queue = "queue",
        RateLimiting = "rate-limiting",
        Redis = "redis",
        Routing = "routing",
        Scheduling = "scheduling",
        Session = "session",
        Structure = "structure",
        Support = "support",
        Tables = "tables",
        Testing = "testing",
        Validation = "validation",
    }
}
