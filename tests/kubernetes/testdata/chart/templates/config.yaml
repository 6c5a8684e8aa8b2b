{{- $gpu := .Values.gpu }}
{{- $text := $gpu.customConfig }}
{{- if or $gpu.mig.enabled $gpu.failureInjection.enabled $gpu.dynamicMetrics.enabled }}
  {{- $profile := fromYaml $text }}
  {{- $defaults := $profile.device_defaults | default dict }}
  {{- if $gpu.mig.enabled }}
    {{- $mig := $defaults.mig | default dict }}
    {{- $_ := required "the board has no MIG" $mig.max_gpu_instances }}
    {{- $_ = mergeOverwrite $mig (dict "mode_current" "enabled" "mode_pending" "enabled" "gpu_instances" $gpu.mig.gpuInstances) }}
  {{- end }}
  {{- if $gpu.failureInjection.enabled }}
    {{- $_ := set $defaults "failure" (omit $gpu.failureInjection "enabled") }}
  {{- end }}
  {{- if $gpu.dynamicMetrics.enabled }}
    {{- $own := $profile.dynamic_metrics_defaults | default dict }}
    {{- $_ := set $defaults "dynamic_metrics" (mergeOverwrite .Values.baseline (deepCopy $own) (omit $gpu.dynamicMetrics "enabled")) }}
  {{- end }}
  {{- $text = toYaml (set $profile "device_defaults" $defaults) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-config
  labels: {{- toYaml .Values.nodeSelector | nindent 4 }}
data:
  config.yaml: {{ toJson $text }}
{{- if .Values.topology.enabled }}
  topology.yaml: | {{- dict "version" 1 "domains" .Values.topology.domains | toYaml | nindent 4 }}
{{- end }}
