# shellcheck shell=bash
# Sourced after cache.sh. Exports GRAPHQL_SCHEMAS, a folder with GitHub's and Shopify Admin's schemas.

# Only files are needed, so the packages are unpacked without their dependencies.
graphql_schemas() (
    set -o pipefail
    cd "$1" || exit
    github=$(npm pack --silent "$2") && shopify=$(npm pack --silent "$3") &&
        tar -xzOf "$github" package/schema.json >github.json &&
        tar -xzOf "$github" package/schema.graphql >github.graphql &&
        tar -xzOf "$shopify" "package/dist/data/admin_$4.json.gz" | gunzip >shopify.json &&
        rm "$github" "$shopify"
)

GRAPHQL_SCHEMAS=$(cached graphql_schemas @octokit/graphql-schema@16.0.0 @shopify/dev-mcp@1.16.0 2026-10)
export GRAPHQL_SCHEMAS
