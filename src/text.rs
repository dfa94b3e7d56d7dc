//! One spelling for each value, shared by flags, presets, JSON and the window.

/// Serialises types as the text of their `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($($name:ty),+) => {$(
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )+};
}

/// Declares an enum of named options. `clap::ValueEnum` supplies the names and descriptions.
macro_rules! choice {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
        $(#[$meta])*
        $visibility enum $name { $($variants)* }

        impl $name {
            /// Every option, in the order of declaration.
            pub fn all() -> &'static [Self] {
                <Self as clap::ValueEnum>::value_variants()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(clap::ValueEnum::to_possible_value(self).ok_or(std::fmt::Error)?.get_name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                <Self as clap::ValueEnum>::from_str(text, true)
                    .map_err(|_| format!("{text:?} is not one of {}", $crate::text::list(Self::all())))
            }
        }

        $crate::text::serde_as_text!($name);
    };
}

pub(crate) use {choice, serde_as_text};

/// `a, b, c`.
pub(crate) fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
