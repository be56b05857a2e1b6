//! Keywords that people type are read in any letter case.

/// Implements `Deserialize` for an enum through strum's `EnumString` and `VariantNames`.
#[macro_export]
macro_rules! deserialize_in_any_case {
    ($keyword:ty) => {
        impl<'de> serde::Deserialize<'de> for $keyword {
            fn deserialize<D: serde::Deserializer<'de>>(
                from: D,
            ) -> std::result::Result<Self, D::Error> {
                let name = <String as serde::Deserialize>::deserialize(from)?;
                let known = <Self as strum::VariantNames>::VARIANTS;
                name.to_ascii_lowercase()
                    .parse()
                    .map_err(|_| serde::de::Error::unknown_variant(&name, known))
            }
        }
    };
}
