"""The part of every program that is written by hand in LLVM's language."""

from __future__ import annotations

from parsearch.compiler.encoding import DIGEST_FACTOR
from parsearch.compiler.translate.heap import CAPACITY, DATA, LENGTH

GLOBALS = """
; The arena: its limits, and its first free byte
@start = internal global ptr null
@end = internal global ptr null
@top = internal global ptr null
; The lowest address that the stack may reach
@floor = internal global i64 0
; The game's line that is running, the status from the last set that showed its order, the order to take,
; and how often others have been tried
@line = internal global i64 0
@order = internal global i64 0
@chosen_order = internal global i64 0
@trials = internal global i64 0
; The exception that is on its way to a handler
@raised = internal global ptr null
; The number of the present copy or stream, and the lists and objects that it has met
@walk = internal global i64 1
@numbered = internal global i64 0
; The board that is being copied, written or read, and its copy
@board = internal global ptr null
@twin = internal global ptr null
@mode = internal global i64 0
@stream = internal global ptr null
@stream_end = internal global ptr null
@out = internal global ptr null
@in = internal global ptr null
@long_moves = internal global ptr null
; While a move is written: below this lies what the board holds
@older = internal global i64 0
"""

# An unlikely branch, the range of a length, and the alias classes of @out, @stream_end and the stream's bytes
METADATA = """
!0 = !{!"branch_weights", i32 1, i32 2000}
!1 = !{i64 0, i64 4294967297}
!2 = !{!"any memory"}
!4 = !{!"out", !2, i64 0}
!5 = !{!4, !4, i64 0}
!6 = !{!"stream end", !2, i64 0}
!7 = !{!6, !6, i64 0}
!8 = !{!"stream", !2, i64 0}
!9 = !{!8, !8, i64 0}
"""
ALIAS_ROOT = 2

FUNCTIONS = f"""
; Gives a list room for `wanted` items. One that ends at the arena's top stays where it is.
define internal coldcc i1 @grow(ptr %list, i64 %wanted, i64 %size) noinline nounwind {{
  %capacity_at = getelementptr i8, ptr %list, i64 {CAPACITY}
  %data_at = getelementptr i8, ptr %list, i64 {DATA}
  %length_at = getelementptr i8, ptr %list, i64 {LENGTH}
  %old = load i64, ptr %capacity_at
  %data = load ptr, ptr %data_at
  %top = load ptr, ptr @top
  %used = mul i64 %old, %size
  %data_end = getelementptr i8, ptr %data, i64 %used
  %is_last = icmp eq ptr %data_end, %top
  %target = select i1 %is_last, ptr %data, ptr %top
  %doubled = shl i64 %old, 1
  %ample = call i64 @llvm.smax.i64(i64 %doubled, i64 8)
  %capacity = call i64 @llvm.smax.i64(i64 %ample, i64 %wanted)
  %bytes = mul i64 %capacity, %size
  %padded = add i64 %bytes, 7
  %whole = and i64 %padded, -8
  %after = getelementptr i8, ptr %target, i64 %whole
  %end = load ptr, ptr @end
  %is_past = icmp ugt ptr %after, %end
  %is_huge = icmp ugt i64 %capacity, {1 << 32}
  %fails = or i1 %is_past, %is_huge
  br i1 %fails, label %full, label %room
full:
  ret i1 false
room:
  store ptr %after, ptr @top
  store i64 %capacity, ptr %capacity_at
  br i1 %is_last, label %done, label %move
move:
  %length = load i64, ptr %length_at
  %filled = mul i64 %length, %size
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %data, i64 %filled, i1 false)
  store ptr %target, ptr %data_at
  br label %done
done:
  ret i1 true
}}

; Writes a number. A full stream stays full, which its writer finds at the end.
define internal fastcc void @put(i64 %number) nounwind {{
entry:
  %doubled = shl i64 %number, 1
  %sign = ashr i64 %number, 63
  %zigzag = xor i64 %doubled, %sign
  %out = load ptr, ptr @out, !tbaa !5
  %end = load ptr, ptr @stream_end, !tbaa !7
  %is_full = icmp ugt ptr %out, %end
  %first = select i1 %is_full, ptr %end, ptr %out
  br label %byte
byte:
  %left = phi i64 [%zigzag, %entry], [%rest, %byte]
  %at = phi ptr [%first, %entry], [%next, %byte]
  %rest = lshr i64 %left, 7
  %goes_on = icmp ne i64 %rest, 0
  %low = trunc i64 %left to i8
  %flagged = or i8 %low, -128
  %bits = select i1 %goes_on, i8 %flagged, i8 %low
  store i8 %bits, ptr %at, !tbaa !9
  %next = getelementptr i8, ptr %at, i64 1
  br i1 %goes_on, label %byte, label %done, !prof !0
done:
  store ptr %next, ptr @out, !tbaa !5
  ret void
}}

define internal fastcc i64 @take() nounwind {{
entry:
  %first = load ptr, ptr @in
  br label %byte
byte:
  %so_far = phi i64 [0, %entry], [%zigzag, %byte]
  %shift = phi i64 [0, %entry], [%further, %byte]
  %at = phi ptr [%first, %entry], [%next, %byte]
  %bits = load i8, ptr %at
  %low = and i8 %bits, 127
  %wide = zext i8 %low to i64
  %placed = shl i64 %wide, %shift
  %zigzag = or i64 %so_far, %placed
  %further = add i64 %shift, 7
  %next = getelementptr i8, ptr %at, i64 1
  %goes_on = icmp slt i8 %bits, 0
  br i1 %goes_on, label %byte, label %done, !prof !0
done:
  store ptr %next, ptr @in
  %half = lshr i64 %zigzag, 1
  %odd = and i64 %zigzag, 1
  %sign = sub i64 0, %odd
  %number = xor i64 %half, %sign
  ret i64 %number
}}

; As `digest` in encoding.py. Zeros follow the bytes.
define internal fastcc i64 @digest(ptr %bytes, i64 %size) nounwind {{
entry:
  br label %word
word:
  %so_far = phi i64 [%size, %entry], [%mixed, %word]
  %offset = phi i64 [0, %entry], [%next, %word]
  %at = getelementptr i8, ptr %bytes, i64 %offset
  %bits = load i64, ptr %at, align 1
  %joined = xor i64 %so_far, %bits
  %product = mul i64 %joined, {DIGEST_FACTOR}
  %high = lshr i64 %product, 32
  %folded = xor i64 %product, %high
  %second = mul i64 %folded, {DIGEST_FACTOR}
  %second_high = lshr i64 %second, 32
  %mixed = xor i64 %second, %second_high
  %next = add i64 %offset, 8
  %goes_on = icmp slt i64 %next, %size
  br i1 %goes_on, label %word, label %done
done:
  ret i64 %mixed
}}

; Rounds towards 0. LLVM's own division of 128 bits calls a library that not every system has.
define internal fastcc i128 @divide(i128 %dividend, i128 %divisor) noinline nounwind {{
entry:
  %upper = call i128 @llvm.abs.i128(i128 %dividend, i1 false)
  %lower = call i128 @llvm.abs.i128(i128 %divisor, i1 false)
  %both = or i128 %upper, %lower
  %is_narrow = icmp ult i128 %both, {1 << 64}
  br i1 %is_narrow, label %narrow, label %bit
narrow:
  %upper_word = trunc i128 %upper to i64
  %lower_word = trunc i128 %lower to i64
  %word = udiv i64 %upper_word, %lower_word
  %widened = zext i64 %word to i128
  br label %done
bit:
  %place = phi i128 [127, %entry], [%next, %bit]
  %rest = phi i128 [%upper, %entry], [%left, %bit]
  %so_far = phi i128 [0, %entry], [%bits, %bit]
  %top = lshr i128 %rest, %place
  %fits = icmp uge i128 %top, %lower
  %part = shl i128 %lower, %place
  %less = sub i128 %rest, %part
  %left = select i1 %fits, i128 %less, i128 %rest
  %one = zext i1 %fits to i128
  %doubled = shl i128 %so_far, 1
  %bits = or i128 %doubled, %one
  %next = sub i128 %place, 1
  %goes_on = icmp ne i128 %place, 0
  br i1 %goes_on, label %bit, label %done
done:
  %size = phi i128 [%widened, %narrow], [%bits, %bit]
  %signs = xor i128 %dividend, %divisor
  %is_negative = icmp slt i128 %signs, 0
  %negated = sub i128 0, %size
  %quotient = select i1 %is_negative, i128 %negated, i128 %size
  ret i128 %quotient
}}

; A short move's bytes are in `room`. A long one's are in the chain; see translate/move_words.py.
define internal fastcc ptr @bytes_of_move(i64 %move, ptr %room) nounwind {{
entry:
  %is_long = icmp slt i64 %move, 0
  br i1 %is_long, label %follow, label %short
short:
  ret ptr %room
follow:
  %holder = phi ptr [@long_moves, %entry], [%link, %compare]
  %link = load ptr, ptr %holder
  %is_end = icmp eq ptr %link, null
  br i1 %is_end, label %unknown, label %compare
compare:
  %word_at = getelementptr i8, ptr %link, i64 8
  %word = load i64, ptr %word_at
  %is_it = icmp eq i64 %word, %move
  br i1 %is_it, label %found, label %follow
found:
  %bytes = getelementptr i8, ptr %link, i64 16
  ret ptr %bytes
unknown:
  ret ptr null
}}

define internal fastcc void @forget_moves(ptr %top) nounwind {{
entry:
  br label %follow
follow:
  %holder = phi ptr [@long_moves, %entry], [%link, %follow]
  %link = load ptr, ptr %holder
  %is_freed = icmp uge ptr %link, %top
  br i1 %is_freed, label %follow, label %done
done:
  store ptr %link, ptr @long_moves
  ret void
}}
"""
