// Package access runs the statements about roles, ownership and privileges, and
// decides whether a role may run the others that change definitions.
//
// It follows the rule of package ddl: a statement takes all its locks before it
// stores anything, so its edits wait in a change (change.go).
//
// An edit of a role or of an ACL locks that object in SHARE UPDATE EXCLUSIVE
// mode, which stops neither readers nor writers. Whatever comes to depend on a
// role holds it in ACCESS SHARE mode, and DROP ROLE takes ACCESS EXCLUSIVE.
//
// Privileges on rows are not checked here. The binder lists what a plan needs,
// and the engine checks that each time it runs the plan.
package access
