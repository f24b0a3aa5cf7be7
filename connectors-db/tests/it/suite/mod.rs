//! What every engine has to do. `behaviour_suite!` makes a test of each case, for one engine.

mod agent;
pub(crate) mod discovery;
pub(crate) mod grants;
pub(crate) mod leaks;
pub(crate) mod property;
pub(crate) mod queries;
mod shop;
pub(crate) mod values;
pub(crate) mod writes;

use connectors_core::async_trait;
use connectors_core::net::Network;

pub(crate) use agent::{Agent, catalog, database};

/// One new, empty database.
#[async_trait]
pub(crate) trait Sandbox: Send + Sync {
    fn url(&self) -> String;

    /// The guard's exception for its server.
    fn network(&self) -> Network {
        Network::default()
    }

    /// Runs statements of standard SQL outside the product, and panics on an error.
    async fn run(&self, sql: &str);

    fn type_name(&self, kind: Kind) -> &'static str;
}

/// The column types that engines spell differently.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// An `integer` that the engine numbers from 1.
    Serial,
    /// Text that can be a key, in which `acme` equals `ACME`.
    LooseText,
    Float,
    /// In no zone, with microseconds.
    Timestamp,
    Instant,
    Uuid,
    Json,
    Bytes,
}

/// Runs SQL in which `{serial}` and the like stand for the engine's types.
async fn set_up(db: &dyn Sandbox, sql: &str) {
    let kinds = [
        ("{serial}", Kind::Serial),
        ("{loose}", Kind::LooseText),
        ("{float}", Kind::Float),
        ("{timestamp}", Kind::Timestamp),
        ("{instant}", Kind::Instant),
        ("{uuid}", Kind::Uuid),
        ("{json}", Kind::Json),
        ("{bytes}", Kind::Bytes),
    ];
    let spell = |sql: String, (mark, kind): (&str, _)| sql.replace(mark, db.type_name(kind));
    db.run(&kinds.into_iter().fold(sql.to_owned(), spell)).await;
}

/// Takes an attribute for each test, if any, and a future of a [`Sandbox`]. `suite` must be in scope.
macro_rules! behaviour_suite {
    (@case [$(#[$mark:meta])?] $fresh:expr; $topic:ident $case:ident) => {
        #[tokio::test]
        $(#[$mark])?
        async fn $case() {
            suite::$topic::$case(&$fresh.await).await;
        }
    };
    (@topics $mark:tt $fresh:expr; $($topic:ident: $($case:ident)*;)*) => {$(
        mod $topic {
            use super::*;
            $(behaviour_suite!(@case $mark $fresh; $topic $case);)*
        }
    )*};
    (@all $mark:tt $fresh:expr) => {
        behaviour_suite! { @topics $mark $fresh;
            discovery:
                lists_tables_views_columns_and_keys
                exposes_nothing
                removing_the_connection_leaves_the_database_alone
                a_new_column_stays_hidden_until_rediscover
                a_new_table_can_be_granted
                a_grant_that_is_ahead_of_the_catalog_gives_nothing
                an_old_preview_cannot_bring_back_a_grant
                a_dropped_column_is_an_error
                keeps_the_connector_contract;
            grants:
                each_right_gives_its_own_fields
                a_filter_takes_constants_and_the_callers_values
                a_filter_may_use_what_the_agent_cannot
                one_that_does_not_fit_is_an_error_when_saved
                search_ranks_on_tags_and_notes_and_shows_them
                a_relationship_can_be_renamed
                a_widened_filter_voids_an_approval
                a_standing_permission_never_covers_a_bulk_delete;
            leaks:
                a_hidden_column_is_like_a_missing_one
                a_hidden_key_gives_no_relationship_and_no_order
                every_way_to_a_table_has_its_filter
                a_filter_compares_exactly
                no_error_depends_on_a_hidden_row
                a_constraints_error_quotes_nothing
                an_insert_cannot_take_a_row_over;
            property:
                what_is_hidden_changes_nothing;
            queries:
                every_operator
                order_limit_and_offset
                an_order_in_a_variable_has_to_be_a_list
                by_key
                relationships_go_both_ways
                relationships_follow_the_keys_own_equality
                aggregates
                keys_come_in_the_order_of_the_selection
                a_built_in_scalar_stands_for_a_custom_one
                a_list_that_is_cut_says_so
                the_total_of_rows_bounds_nesting
                a_level_is_read_in_batches
                a_view_is_read_under_its_filter;
            values:
                each_type_is_stored_read_and_found
                json_keeps_its_numbers
                sums_are_exact
                a_value_of_the_wrong_type_is_refused
                a_row_is_never_scrubbed
                odd_names_work_everywhere
                wide_rows_long_aliases_and_large_results_are_whole;
            writes:
                inserts_get_the_filters_columns
                a_hidden_column_is_filled_too
                updates_reach_only_the_filters_rows
                deletes_reach_only_the_filters_rows
                a_document_is_one_transaction
                no_row_can_leave_the_filter
                a_key_cannot_point_at_a_hidden_row
                a_delete_cascades_only_within_the_grant
                a_changed_key_cascades_only_within_the_grant
                rows_that_cascade_to_each_other_are_deleted
                a_delete_that_a_key_refuses_says_why
                too_many_changes_roll_back
                a_null_or_missing_variable_never_widens
                without_read_a_write_tells_nothing;
        }
    };
    (#[$mark:meta] $fresh:expr) => { behaviour_suite!(@all [#[$mark]] $fresh); };
    ($fresh:expr) => { behaviour_suite!(@all [] $fresh); };
}
