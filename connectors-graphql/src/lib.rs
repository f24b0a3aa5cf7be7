//! GraphQL endpoints as governed tools.
