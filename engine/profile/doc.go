// Package profile defines the four kinds of document, reads them with the
// position of every value, and edits them without disturbing the rest.
//
// [Load] reads a profile with its MIG table and applies the rules that refuse
// a load. The result holds the values as Go types ([Profile]) and the text as
// a tree of [Node]s, which is where findings and edits get their positions.
// [Profile.GPUs] gives each GPU's values with the defaults merged in, and
// [Document.Edit] changes the text.
//
// # The format's one source
//
// The schemas, hover text, completion, forms and the key reference all come
// from the types here. A field's comment is its description, and these tags
// say the rest; [Format] returns them as a tree of [Key]s.
//
//	unit      what the number counts
//	range     the values that make sense, "LOW..HIGH" with either end optional
//	latermax  the top of that range in releases after v0.6.0
//	limit     a hard bound: of a number, a string's bytes or a list's length
//	required  the load fails without this key
//	merge     how a devices[] entry combines with device_defaults; see [MergeRule]
//
// A key that Mokka v0.6.0 does not read is a blank field, so that decoding
// skips it just as Mokka does. Its tag is named for its [Status] and gives the
// key: `unread:"infiniband"`, `later:"egm"`, `retired:"switch_count"`.
package profile
